"""The cases as a set: duplicates, size, and the mix of kinds."""

from collections import Counter
from collections.abc import Iterator

from msgspec import structs

from promptward.core.case import Case
from promptward.core.errors import Where
from promptward.core.sentence import sentence
from promptward.core.text import counted, fold
from promptward.suite.coverage import Mix
from promptward.suite.lint.problem import Problem

MIN_CASES = 30
MIN_IN_CATEGORY = 3
ENOUGH_OF_A_SHARE = 0.5


def duplicates(cases: list[Case]) -> Iterator[Problem]:
    """A warning for each case that asks the same as an earlier one."""
    seen: dict[str, Case] = {}
    for case in cases:
        # Differing only in width or spacing is the whole point of a perturbed case.
        loose = case.kind == "standard"
        text = " ".join(fold(case.input).split()) if loose else case.input
        first = seen.setdefault(case.prompt + structs.replace(case, input=text).stimulus(), case)
        if first is not case:
            message = sentence(
                'the same input as "{id}" ({where}).', id=first.id, where=first.where
            )
            yield Problem("duplicate-input", message, case.where, case.id)


def lost_sources(cases: list[Case]) -> Iterator[Problem]:
    ids = {case.id for case in cases}
    for case in cases:
        if case.variant_of and case.variant_of not in ids:
            message = sentence(
                'its source, "{variant_of}", is not among these cases.', variant_of=case.variant_of
            )
            yield Problem("lost-source", message, case.where, case.id)


def size(cases: list[Case]) -> Iterator[Problem]:
    """Warnings for a suite or a category with too few cases."""
    if len(cases) < MIN_CASES:
        message = sentence(
            "only {cases}; aim for {min_cases} or more.",
            cases=counted(len(cases), "case"),
            min_cases=MIN_CASES,
        )
        yield Problem("few-cases", message)
    categories: dict[str, list[Case]] = {}
    for case in cases:
        categories.setdefault(case.category, []).append(case)
    for name, members in categories.items():
        if name and len(members) < MIN_IN_CATEGORY:
            count = counted(len(members), "case")
            message = sentence(
                'the category "{name}" has {count}; aim for {min_in_category} or more.',
                name=name,
                count=count,
                min_in_category=MIN_IN_CATEGORY,
            )
            yield Problem("small-category", message, members[0].where)


def mix(cases: list[Case], wanted: Mix, where: Where) -> Iterator[Problem]:
    counts = Counter[str](case.kind for case in cases)
    for kind, share in wanted.shares().items():
        if (found := counts[kind] / (len(cases) or 1)) < share * ENOUGH_OF_A_SHARE:
            fix = (
                sentence(' "promptward grow" makes some.')
                if kind in ("boundary", "perturbed")
                else ""
            )
            message = sentence(
                "{found:.0%} of the cases are {kind}; {share:.0%} are wanted.{fix}",
                found=found,
                kind=kind,
                share=share,
                fix=fix,
            )
            yield Problem("mix", message, where)
