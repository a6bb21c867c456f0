"""Drafting cases for every rule, trying them on the prompt, and finding which rules they guard."""

from pathlib import Path

from msgspec import structs

from promptward.core.case import MODEL_WRITTEN, Case
from promptward.core.errors import PromptwardError
from promptward.core.explanation import Coverage, Generated
from promptward.core.sentence import joined, sentence
from promptward.engine.session import Session
from promptward.files.text import shown
from promptward.files.writing import write_whole
from promptward.files.yaml_writing import dump_yaml
from promptward.jobs.generate.documents import Documents
from promptward.jobs.mutate.drafter import Brief, Draft, Drafter
from promptward.jobs.mutate.lessons import KINDS
from promptward.jobs.mutate.mutants import Mutants, cover, first_samples
from promptward.jobs.mutate.rule_checks import checks_in
from promptward.reports.explanation.summary import dropped_note
from promptward.sides.side import ApplicationSide, Side
from promptward.templates.pieces import terms

ALREADY_FAILS = "already-fails"

_HEADING = f"""\
# Drafted by a model with `promptward generate`. Each description is the rule that the case tests.
# Read a case, correct it if need be, and delete its "{MODEL_WRITTEN}" tag to accept it.
# "{ALREADY_FAILS}" marks one that failed when it was written: the prompt or the case is wrong.
"""
_SMALL_WORDS = terms(
    "a an the and or of to in on at for with about from by is are be do does not no never always "
    "can i my me you your it this that if when what how user customer 用户 客户 可以 什么 如果"
)


async def write_cases(
    session: Session, side: Side, documents: Documents | None, path: Path
) -> Coverage:
    """Write the cases to `path`. The job's own cases serve only as examples."""
    mutants, example = Mutants(session, side), session.job.cases[0]
    retrieves = isinstance(side, ApplicationSide)  # so it is given no context
    if retrieves:
        mutants.read_rules(await first_samples(session, mutants))
    mutants.cases.clear()

    drafter = Drafter(session, mutants, path, example)
    briefs = _briefs(mutants.rules.texts, documents, example)
    drafts = await drafter.write([b._replace(context=None) if retrieves else b for b in briefs])
    first = await first_samples(session, mutants)
    failing = {case for case, sample in first.items() if sample.status == "fail"}
    for draft in drafts:
        if draft.case.id in failing and _strays(draft):
            drafter.dropped["off_subject"] += 1
            del first[draft.case.id], mutants.cases[draft.case.id]
        elif draft.case.id in failing:
            draft.row["tags"].append(ALREADY_FAILS)
    drafts = [draft for draft in drafts if draft.case.id in first]
    if not drafts:
        advice = sentence("The model drafted no usable case. Set a stronger one as judge.")
        causes = drafter.warnings()[:1] or [advice, dropped_note(drafter.dropped)]
        raise PromptwardError(joined(" ", causes))

    own: dict[str, list[str]] = {}
    for draft in drafts:
        own.setdefault(draft.brief.rule, []).append(draft.case.id)
    coverage = await cover(session, mutants, 0, first, own)
    write_whole(path, (_HEADING + "".join("\n" + dump_yaml([d.row]) for d in drafts)).encode())
    rules = [
        structs.replace(
            rule,
            drafted=[case for case in own.get(rule.text, []) if case not in rule.cases],
            status="unresolved"
            if rule.text in drafter.errors and not rule.guarded
            else rule.status,
        )
        for rule in coverage.rules
    ]
    generated = Generated(
        shown(path),
        cases=list(first),
        failing=[case for case in first if case in failing],
        dropped=dict(drafter.dropped),
        complete=not (drafter.errors or any(sample.failure for sample in first.values())),
    )
    warnings = coverage.warnings + drafter.warnings()
    return structs.replace(coverage, rules=rules, warnings=warnings, generated=generated)


def _briefs(rules: list[str], documents: Documents | None, example: Case) -> list[Brief]:
    """Return a brief for each passage, then for each rule in each kind of case.

    They are ordered by kind, so that an endpoint can cache the start that their requests share.
    """
    contexts = {rule: documents.nearest(rule) if documents else example.context for rule in rules}
    excerpts = documents.sample() if documents else []
    return [
        *(Brief(excerpt.claim(), "standard", excerpt.text, excerpt.file) for excerpt in excerpts),
        *(Brief(rule, kind, contexts[rule]) for kind in KINDS for rule in rules),
    ]


def _strays(draft: Draft) -> bool:
    """Whether an input has no word of a rule that applies only to some inputs."""
    shared = terms(draft.case.input) & terms(draft.brief.rule)
    return not (checks_in(draft.brief.rule).always or shared - _SMALL_WORDS)
