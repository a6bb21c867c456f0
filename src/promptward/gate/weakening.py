"""What a change did to the test itself. A change must not pass by asking for less."""

from collections.abc import Iterator
from typing import Any

from msgspec import ValidationError, structs

from promptward.checks import build_check, is_own_check
from promptward.core.case import Case, Expectation
from promptward.core.policy import Policy
from promptward.core.sentence import joined, sentence
from promptward.core.verdict import Reason
from promptward.user_code import PIN_OPTION
from promptward.user_code.loading import version_of

_WEAKENED = "{count} case{s} now ask{verb} for less: {details}."
_LOOSENED = "The gate was loosened: {details}."

# An easier question may stand in a hard one's place. `vars` are left out: most serve the prompt.
_QUESTION = ("input", "context", "history", "turns", "tool_results", "fault", "plant")

_LOOSER_IF_LOWER = ("critical_samples", "max_pairs", "min_pass_rate")
_LOOSER_IF_HIGHER = ("minor_drop", "max_minor", "drift")


def successors(old: list[Case], new: list[Case]) -> dict[str, Case]:
    """Each old case's heir: the case with its id, or a new id that asks the same question."""
    by_id, known = {case.id: case for case in new}, {case.id for case in old}
    renamed: dict[str, list[Case]] = {}
    for case in reversed(new):
        if case.id not in known:
            renamed.setdefault(case.stimulus(), []).append(case)
    heirs = {}
    for case in old:
        if case.id in by_id:
            heirs[case.id] = by_id[case.id]
        elif alike := renamed.get(case.stimulus()):
            heirs[case.id] = alike.pop()
    return heirs


def weakened_cases(old: list[Case], heirs: dict[str, Case]) -> Iterator[Reason]:
    """Yield a reason to review, if any case's heir asks for less than the case did."""
    losses = {}
    for case in old:
        if case.id in heirs and not case.skip and (lost := list(_losses(case, heirs[case.id]))):
            losses[heirs[case.id].id] = lost
    if losses:
        each: list[str] = [
            sentence("{case} ({lost:; })", case=case, lost=lost) for case, lost in losses.items()
        ]
        details = joined(", ", [*each[:8], f"… (+{len(each) - 8})"] if each[8:] else each)
        facts: dict[str, Any] = {"details": details, "verb": "s" * (len(losses) == 1)}
        yield Reason("weakened", "review", _WEAKENED, facts, list(losses))


def _losses(old: Case, new: Case) -> Iterator[str]:
    """Each way in which `new` asks for less than `old`."""
    yield from (
        sentence("{key} changed", key=key)
        for key in _QUESTION
        if getattr(old, key) != getattr(new, key)
    )
    if not set(old.wordings) <= set(new.wordings):
        yield "a wording removed"
    if new.pad < old.pad:
        yield f"pad {old.pad} → {new.pad}"
    if old.review and not new.review:
        yield "no longer reviewed"
    if old.critical and not new.critical:
        yield "no longer critical"
    elif new.min_grade < old.min_grade:
        yield f"min_grade {old.min_grade} → {new.min_grade}"
    for check in old.checks:
        if loss := _check_loss(check, old, new):
            yield sentence("{check} {loss}", check=check.label, loss=loss)


def _check_loss(check: Expectation, old: Case, new: Case) -> str:
    """What `new` did to one of the checks of `old`; empty if it asks at least as much."""
    alike = _namesakes(check, new)
    if not alike:
        return "removed"
    binding = [other for other in alike if other.level in ("expect", check.level)]
    if is_own_check(check):  # whether it was loosened is judged by running it
        same = [other for other in alike if _same_code(check, other)]
        if not any(other in binding for other in same or alike):
            return "is now only preferred"
        return "removed" if not same and len(alike) < len(_namesakes(check, old)) else ""
    if not _implied(check, alike):
        return "loosened or changed"
    return "" if _implied(check, binding) else "is now only preferred"


def _namesakes(check: Expectation, case: Case) -> list[Expectation]:
    """The checks of `case` that have the name of `check` and grade the same turn."""
    return [other for other in case.checks if (other.name, other.turn) == (check.name, check.turn)]


def changed_own_checks(old: Case, new: Case) -> list[Expectation]:
    """The user's own checks of `old` that `new` has only with other code or options."""
    changed = []
    for check in filter(is_own_check, old.checks):
        alike = _namesakes(check, new)
        if alike and not any(_same_code(check, other) for other in alike):
            changed.append(check)
    return changed


def _same_code(old: Expectation, new: Expectation) -> bool:
    """Whether both have the same options and, where the old one stored it, the same code."""
    before, after = dict(old.options), dict(new.options)
    then, now = (version_of(options.pop(PIN_OPTION, "")) for options in (before, after))
    return before == after and then in ("", now)


def _implied(check: Expectation, others: list[Expectation]) -> bool:
    """Whether an answer that meets `others` surely meets `check`. A list may be split over them."""
    if any(other.options == check.options for other in others):
        return True
    try:
        parts, rivals = build_check(check).split(), [build_check(other) for other in others]
    except ValidationError:  # a stored run's options, which this version does not take
        return False
    return all(any(rival.at_least_as_strict_as(part) for rival in rivals) for part in parts)


def loosened_gate(old: Policy, new: Policy) -> Iterator[Reason]:
    """Yield a reason to review, if the policy blocks less. A smaller `alpha` does."""
    before, after = structs.asdict(old), structs.asdict(new)
    lower = [key for key in ("alpha", *_LOOSER_IF_LOWER) if after[key] < before[key]]
    higher = [key for key in _LOOSER_IF_HIGHER if after[key] > before[key]]
    changes = [(key, before[key], after[key]) for key in lower + higher]
    if new.repeat and (old.repeat is None or new.repeat < old.repeat):
        changes.append(("repeat", old.repeat, new.repeat))
    if (old.method, new.method) == ("evidence", "majority"):
        changes.append(("method", old.method, new.method))
    changes += [("tolerate", None, kind) for kind in new.tolerate if kind not in old.tolerate]
    for name, limit in structs.asdict(old.limits).items():
        now = getattr(new.limits, name)
        if limit is not None and (now is None or now > limit):
            changes.append((f"limits.{name}", limit, now))
    for name, worse in old.rates.items():
        if new.rates.get(name) != worse:
            changes.append((f"rates.{name}", worse, new.rates.get(name)))
    if changes:
        details = ", ".join(f"{key} {_said(then)} → {_said(now)}" for key, then, now in changes)
        yield Reason("loosened", "review", _LOOSENED, {"details": details})


def _said(value: object) -> str:
    return "none" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
