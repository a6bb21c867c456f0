"""A case's reference answer: which variable holds it, and the check that compares with it."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import structs

from promptward.checks import check_traits
from promptward.checks.base import Setup
from promptward.core.arguments import as_text
from promptward.core.case import Case, Expectation
from promptward.core.errors import InputError
from promptward.core.sentence import joined, labelled, sentence
from promptward.core.text import squeezed
from promptward.suite.cells import is_blank, listed_in, reject_cut_off

SAME_ANSWER = "same_answer"

# The surest names first: beside "ground_truth", an "answer" is what some model once said.
_NAMES = [
    re.compile(
        r"(expected|ideal|gold|golden|best|correct|groundtruth|reference(?=[aor]))"
        r"(answer|output|response|reply|result|label)?s?\d?"
        r"|(标准|参考|正确|期望|预期|理想)((答案?|输出|回答|回复|答复|结果)(内容|话术)?|话术)\d?"
    ),
    re.compile(r"references?"),
    re.compile(r"answers?|答案"),
    re.compile(r"output|completion|target|回答|答"),
]
# These may mean other things, so they count only in a case that nothing else checks.
_LIKELY = re.compile(
    r"a|truth|response|label|回复|(expected|gold|true|correct|期望|预期|正确)"
    r"(value|sql|category|class|intent|sentiment|label|值|意图|分类|类别)"
)
_WORKED_SOLUTION = re.compile(r".*\n#### *(\S+)", re.DOTALL)  # as in GSM8K
_MOST_RIVALS = 50
_NUMBERING = "0123456789 _-"


def main_word(name: str) -> str:
    """A column's or key's name, squeezed, without a remark or translation after it."""
    return squeezed(re.split(r"[(（/]", name)[0])


@lru_cache(maxsize=1024)
def _rank(name: str) -> int | None:
    word = main_word(name)
    return next((rank for rank, names in enumerate(_NAMES) if names.fullmatch(word)), None)


def is_reference(name: str) -> bool:
    """Whether a column or key of this name usually holds the right answer."""
    return _rank(name) is not None


def reference_name(names: Iterable[str]) -> str:
    """The name that most surely holds the right answer, or "" if none does."""
    return min(filter(is_reference, names), key=lambda name: _rank(name) or 0, default="")


def likely_reference(names: Iterable[str]) -> str:
    """The only name that may hold the right answer, such as "label" or the "A" of "Q, A"; or ""."""
    words = {squeezed(name): name for name in names}
    found = [word for word in words if _LIKELY.fullmatch(word)]
    is_option = found == ["a"] and "b" in words
    return words[found[0]] if len(found) == 1 and not is_option else ""


def _answers(value: Any, in_cell: bool) -> list[str]:
    """The acceptable answers in a variable, as texts. A list in a cell is a list of them."""
    if in_cell and isinstance(value, str) and (items := listed_in(value)) is not None:
        value = [value, *items] if len(items) > 1 else items
    if isinstance(value, dict) and value.keys() == {"text", "answer_start"}:  # as in SQuAD
        value = value["text"]
    is_choice = isinstance(value, list) and not any(isinstance(v, dict | list) for v in value)
    answers = []
    for item in value if is_choice else [value]:
        text = item.strip() if isinstance(item, str) else as_text(item)
        if text and item is not None:
            answers.append(worked[1] if (worked := _WORKED_SOLUTION.fullmatch(text)) else text)
    return answers


def with_reference(
    case: Case, own: Mapping[str, Any], keys: Iterable[str], by_default: bool, setup: Setup
) -> Case:
    """`case` with its reference answer given to each `same_answer` check that has none.

    `own` is the case's own variables, and `keys` those that are keys of its record. With
    `by_default`, a case that asks for no such check gets one, labelled with the variable's name.
    """
    name = reference_name(own)
    if not (name or case.only_vars) and all(check.name == SAME_ANSWER for check in case.checks):
        name = likely_reference(own)
        name = "" if name and is_blank(str(own[name]), "") else name
    answers = _answers(own[name], in_cell=name not in keys) if name else []
    for other in own if name and _rank(name) == 0 else ():
        # "标准答案2" is as right as "标准答案1", and "参考答案" stands in where they are empty.
        is_numbered = other.rstrip(_NUMBERING) == name.rstrip(_NUMBERING)
        if other != name and _rank(other) == 0 and (is_numbered or not answers):
            more = _answers(own[other], in_cell=other not in keys)
            name, answers = name if answers or not more else other, answers + more
    checks = list(case.checks)
    if answers and by_default and not any(check.name == SAME_ANSWER for check in checks):
        checks.append(Expectation(SAME_ANSWER, name, {}))
    completed = []
    for check in checks:
        if check.name != SAME_ANSWER or check.turn:
            completed.append(check)
        elif check.options.get("by") != "off":
            to = check.options.get("to") or answers
            if to is answers and name and name not in keys:
                reject_cut_off(own[name], name, case.where)
            completed.append(_completed(check, to, case, setup) if to else check)
    return case if completed == case.checks else structs.replace(case, checks=completed)


def _completed(check: Expectation, answers: list[str], case: Case, setup: Setup) -> Expectation:
    """The check with its answers and its way to compare. A judge's becomes a `judge` check."""
    from promptward.checks.same_answer import SameAnswer

    try:
        ready = msgspec.convert(check.options | {"to": answers}, SameAnswer).prepared(setup)
    except ValueError as error:
        raise InputError(labelled(SAME_ANSWER, error), case.where) from None
    if ready.by == "judge":
        return structs.replace(check, name="judge", options=msgspec.to_builtins(ready.as_judge()))
    return structs.replace(check, options=msgspec.to_builtins(ready))


def with_rivals(cases: list[Case]) -> list[Case]:
    """The cases of one file, with each label's check told the labels of the others."""
    labels: set[str] = set()
    for case in cases:
        for check in filter(_wants_rivals, case.checks):
            labels.update(check.options["to"])
    if not 1 < len(labels) <= _MOST_RIVALS:
        return cases

    def told(check: Expectation) -> Expectation:
        rivals = sorted(labels - set(check.options["to"])) if _wants_rivals(check) else []
        options = check.options | {"rivals": rivals}
        return structs.replace(check, options=options) if rivals else check

    return [structs.replace(case, checks=list(map(told, case.checks))) for case in cases]


def _wants_rivals(check: Expectation) -> bool:
    options = check.options
    is_label = check.name == SAME_ANSWER and options.get("by") == "label"
    return is_label and "to" in options and "rivals" not in options


def default_check(case: Case) -> Expectation | None:
    """The check that the case has only because it has a reference answer."""
    for check in case.checks:
        if check.label in case.vars and (
            is_reference(check.label) or likely_reference([check.label])
        ):
            return check
    return None


def is_compared(case: Case) -> bool:
    """Whether a check compares replies with the case's reference, or may: the team's own code."""
    for check in case.checks:
        if check.label.startswith(SAME_ANSWER) or check_traits(check.name).needs == "code":
            return True
    return default_check(case) is not None


def default_checks_said(cases: list[Case]) -> str:
    """One line on how the cases' reference answers are compared; empty if none is by default."""
    checks = [check for case in cases if (check := default_check(case))]
    if not checks:
        return ""
    ways = {
        "label": sentence("as a label"),
        "number": sentence("as a number"),
        "json": sentence("as JSON"),
        "auto": sentence("as any one of several"),
        "judge": sentence("by the judge"),
        "similarity": sentence("by text similarity (a judge would check the facts)"),
    }
    counts = Counter(c.options.get("by", "judge" if c.name == "judge" else "auto") for c in checks)
    parts = [
        sentence("{way} in {count} case{s}", way=ways[by], count=n) for by, n in counts.items()
    ]
    return sentence(
        'replies are compared with the reference answer in "{name}": {ways}. To choose another '
        'way, set "same_answer" under "expect".',
        name='", "'.join(dict.fromkeys(check.label for check in checks)),
        ways=joined(", ", parts),
    )
