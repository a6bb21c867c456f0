"""What a comparison left open or untested, whatever its samples showed."""

from collections import Counter
from collections.abc import Iterator

from promptward.core.application import CRASH
from promptward.core.call import Mode
from promptward.core.comparison import CaseChange, Growth
from promptward.core.policy import Policy
from promptward.core.run import Version
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.core.verdict import MOCKED, Reason, Verdict
from promptward.gate.checked import unchecked_reasons, unchecked_warnings

_WORDINGS = {
    "errors": "{count} case{s} could not be carried out: {cases}.",
    "replay_miss": (
        "The gate needs at least {samples} more samples than are recorded; --mode auto records "
        "them. {count} case{s} stayed open: {cases}."
    ),
    "skipped": "{count} case{s} had a check that was skipped, or did not run at all: {cases}.",
    "removed": "The change removed {count} case{s}: {cases}.",
    "added_fails": "{count} new case{s} failed, with no old answer to compare: {cases}.",
    "old_crashes": (
        "The old application crashed in every case, so no regression could show. If it needs "
        "files that git does not hold, such as a build, compare with a checkout or a stored run."
    ),
    "always_fails": "{count} case{s} failed on both sides: {cases}.",
    "failed_once": (
        "{count} case{s} that the change did not touch failed the one sample taken: {cases}."
    ),
}


def caveats(changes: list[CaseChange], mode: Mode) -> Iterator[Reason]:
    """Yield a reason for each kind of case that was not fully compared, or that fails anyway."""

    def say(code: str, verdict: Verdict, cases: list[str], **facts: int) -> list[Reason]:
        return [Reason(code, verdict, _WORDINGS[code], dict(facts), cases)] if cases else []

    missed, broken = _failed_samples(changes)
    yield from say("errors", "inconclusive", list(broken))
    yield from say("replay_miss", "inconclusive", list(missed), samples=missed.total())
    yield from say("skipped", "review", [change.id for change in changes if _skipped(change)])
    yield from say("removed", "review", [c.id for c in changes if c.change == "removed"])
    added = [c.id for c in changes if c.change == "added" and c.new.status == "fail"]
    yield from say("added_fails", "pass", added)
    yield from say("always_fails", "pass", [c.id for c in changes if c.always_fails])
    once = [c.id for c in changes if c.sampled_once and c.new.status == "fail"]
    yield from say("failed_once", "pass", once)
    if not (missed or broken):  # else those are the cause, and the verdict is inconclusive
        yield from unchecked_reasons(changes)
    if mode == "mock":
        yield MOCKED


def _failed_samples(changes: list[CaseChange]) -> tuple[Counter[str], Counter[str]]:
    """Count, by case, the samples that a replay lacked and those that failed in another way."""
    missed, broken = Counter[str](), Counter[str]()
    for change in changes:
        for sample in change.old.samples + change.new.samples:
            if sample.failure and change.change != "removed":
                counts = missed if sample.failure.kind == "replay_miss" else broken
                counts[change.id] += 1
    return missed, broken


def revision_caveats(changes: list[CaseChange]) -> Iterator[Reason]:
    """Ask for review if the old application crashed in every case, as nothing could regress."""
    halts = [s.trace.halt for c in changes if not c.old.case.fault for s in c.old.samples]
    if halts and all(halt and halt.name == CRASH for halt in halts):
        yield Reason("old_crashes", "review", _WORDINGS["old_crashes"])


def _skipped(change: CaseChange) -> bool:
    checks = (check for sample in change.new.samples for check in sample.checks)
    return change.change == "skipped" or any(check.status == "skip" for check in checks)


def confounds(
    old: Version, new: Version, changes: list[CaseChange], policy: Policy, judged: bool
) -> list[str]:
    """Return warnings about a comparison's setup, such as several things changed at once.

    `judged` says that the side-by-side judge covered every case, so none is unchecked.
    """
    warnings = []
    changed = _what_changed(old, new, changes)
    if len(changed) > 1:
        warnings.append(
            sentence(
                "More than one thing changed ({things}), so a difference cannot be traced to "
                "one of them.",
                things=", ".join(changed),
            )
        )
    compared = [change.case for change in changes if change.old.samples and change.new.samples]
    if not judged:
        warnings += unchecked_warnings(compared)
    if policy.method == "majority":
        warnings.append(
            "A majority vote has no bound on false alarms: on a random model it blocks most "
            "harmless changes."
        )
    return warnings


def ungated_growth(grown: list[Growth], policy: Policy) -> list[str]:
    """Return a warning if something grew past its limit under a vote, which tests no limit."""
    past = [each.name for each in grown if each.limit is not None and each.ratio > 1 + each.limit]
    if not (past and policy.method == "majority"):
        return []
    return [
        sentence(
            "A majority vote tests no limit, and these grew past theirs: {names}.",
            names=listed(past, None),
        )
    ]


def _what_changed(old: Version, new: Version, changes: list[CaseChange]) -> list[str]:
    """Return which of the prompt, the model, its parameters and the cases differ."""
    changed = []
    if (before := old.prompt) and (after := new.prompt):
        if before.wording() != after.wording():
            changed.append("prompt")
        if (before.model.name, before.model.base_url) != (after.model.name, after.model.base_url):
            changed.append("model")
        if before.model.parameters() != after.model.parameters():
            changed.append("parameters")
    if any(change.change in ("added", "removed") for change in changes):
        changed.append("cases")
    return changed
