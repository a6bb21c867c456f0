"""What a change did to the test itself. A change must not pass by asking for less."""

from collections.abc import Iterator
from typing import Any

from msgspec import structs

from promptward.core.case import Case, Expectation
from promptward.core.money import read_amount
from promptward.core.policy import Policy
from promptward.core.text import listed
from promptward.core.verdict import Reason
from promptward.user_code import PIN_OPTION
from promptward.user_code.loading import version_of

_WEAKENED = "{count} case{s} now ask{verb} for less: {details}."
_LOOSENED = "The gate was loosened: {details}."

# An easier question may stand in a hard one's place. `vars` are left out: most serve the prompt.
_QUESTION = ("input", "context", "history", "turns", "tool_results", "fault", "plant")

# How an option may change without letting more answers through. Any other change might.
_EVERY_ONE = {
    "contains": "text",
    "not_contains": "text",
    "regex": "pattern",
    "not_regex": "pattern",
    "no_leak": "secret",
    "fields": "by_path",
}
_ANY_ONE = {"contains_any": "text", "language": "code", "similar": "to"}
_CEILINGS = ("limit", "seconds")
_FLOORS = ("threshold", "min_grade")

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
    losses = {
        heir.id: lost
        for case in old
        if (heir := heirs.get(case.id)) and not case.skip and (lost := list(_losses(case, heir)))
    }
    if losses:
        details = listed([f"{case} ({'; '.join(lost)})" for case, lost in losses.items()], 8)
        facts: dict[str, Any] = {"details": details, "verb": "s" * (len(losses) == 1)}
        yield Reason("weakened", "review", _WEAKENED, facts, list(losses))


def _losses(old: Case, new: Case) -> Iterator[str]:
    yield from (f"{key} changed" for key in _QUESTION if getattr(old, key) != getattr(new, key))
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
        alike = [
            other for other in new.checks if (other.name, other.turn) == (check.name, check.turn)
        ]
        binding = [other for other in alike if other.level in ("expect", check.level)]
        if not alike:
            yield f"{check.label} removed"
        elif is_own_check(check):  # whether it was loosened is judged by running it
            kept = [other for other in alike if _same_code(check, other)] or alike
            had = sum((each.name, each.turn) == (check.name, check.turn) for each in old.checks)
            if not any(other in binding for other in kept):
                yield f"{check.label} is now only preferred"
            elif len(alike) < had and check in changed_own_checks(old, new):
                yield f"{check.label} removed"
        elif not _implied(check, alike):
            yield f"{check.label} loosened or changed"
        elif not _implied(check, binding):
            yield f"{check.label} is now only preferred"


def is_own_check(check: Expectation) -> bool:
    """Whether the check runs a user's code."""
    is_model = check.name == "schema" and isinstance(check.options.get("schema"), str)
    return is_model or check.name == "python" or ":" in check.name


def changed_own_checks(old: Case, new: Case) -> list[Expectation]:
    """The user's own checks of `old` that `new` has only with other code or options."""
    changed = []
    for check in filter(is_own_check, old.checks):
        alike = [each for each in new.checks if (each.name, each.turn) == (check.name, check.turn)]
        if alike and not any(_same_code(check, other) for other in alike):
            changed.append(check)
    return changed


def _same_code(old: Expectation, new: Expectation) -> bool:
    """A stored run may lack the version of its code. Then only the options can be compared."""
    before, after = dict(old.options), dict(new.options)
    then, now = (version_of(options.pop(PIN_OPTION, "")) for options in (before, after))
    return before == after and then in ("", now)


def _implied(check: Expectation, others: list[Expectation]) -> bool:
    """Whether an answer that meets `others` surely meets `check`. A list may be split over them."""
    key = _EVERY_ONE.get(check.name, "")
    parts = [check.options]
    if isinstance(items := check.options.get(key), list) and items:
        parts = [check.options | {key: [item]} for item in items]
    return all(any(_as_strict(check.name, part, o.options) for o in others) for part in parts)


def _as_strict(name: str, old: dict[str, Any], new: dict[str, Any]) -> bool:
    return all(_option_holds(name, key, old.get(key), new.get(key)) for key in old | new)


def _option_holds(name: str, key: str, old: Any, new: Any) -> bool:
    if old == new:
        return True
    if key == _EVERY_ONE.get(name):
        if isinstance(old, dict) and isinstance(new, dict):
            return new | old == new
        return all(item in (new or []) for item in old or [])
    if key == _ANY_ONE.get(name):
        return all(item in old for item in new)
    if name == "max_cost":
        (then, currency), (now, same) = read_amount(old), read_amount(new)
        return currency == same and now <= then
    if key == "case_sensitive":
        return bool(new) != name.startswith("not_")
    if not (isinstance(old, int | float) and isinstance(new, int | float)):
        return False
    if name.startswith("max_"):
        return key in _CEILINGS and new < old
    return (key in _FLOORS or (name, key) == ("min_chars", "limit")) and new > old


def loosened_gate(old: Policy, new: Policy) -> Iterator[Reason]:
    """A smaller `alpha` is looser too: it takes more proof to block."""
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
