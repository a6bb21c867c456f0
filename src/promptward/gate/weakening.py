"""What a change did to the cases and their checks. A change must not pass by asking for less."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import ValidationError, to_builtins

from promptward.checks import build_check, is_own_check
from promptward.checks.base import Check
from promptward.core.case import Case, Expectation
from promptward.core.digest import digest
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.core.verdict import Reason
from promptward.core.waiver import Concession
from promptward.gate.waivers import WaiverLedger
from promptward.user_code import PIN_OPTION
from promptward.user_code.loading import version_of

_WEAKENED = "{count} case{s} now ask{verb} for less: {details}."

# An easier question may stand in a hard one's place. `vars` are left out: most serve the prompt.
_QUESTION = ("input", "context", "images", "history", "turns", "tool_results", "fault", "plant")

_LONGEST_VALUE = 100  # characters, in a waiver


class Loss(NamedTuple):
    """One way in which a case asks for less: in words, and as a waiver would name it."""

    text: str
    concession: Concession


def successors(old: list[Case], new: list[Case]) -> dict[str, Case]:
    """Return, by each old case's id, the new case with that id or else with its question."""
    by_id, known = {case.id: case for case in new}, {case.id for case in old}
    renamed: dict[str, list[Case]] = {}
    for case in reversed(new):
        if case.id not in known:
            renamed.setdefault(case.stimulus(), []).append(case)
    successor_of = {}
    for case in old:
        if case.id in by_id:
            successor_of[case.id] = by_id[case.id]
        elif alike := renamed.get(case.stimulus()):
            successor_of[case.id] = alike.pop()
    return successor_of


def case_losses(old: list[Case], successor_of: dict[str, Case]) -> dict[str, list[Loss]]:
    """Return each way in which a case now asks for less, by its successor's id."""
    losses = {}
    for case in old:
        if (
            case.id in successor_of
            and not case.skip
            and (lost := list(_losses(case, successor_of[case.id])))
        ):
            losses[successor_of[case.id].id] = lost
    return losses


def weakened_cases(losses: dict[str, list[Loss]], ledger: WaiverLedger) -> Iterator[Reason]:
    """Yield a reason to review, if any of the losses is not waived."""
    said: dict[str, str] = {}
    for case, own in losses.items():
        if lost := [loss.text for loss in own if not ledger.covers(loss.concession)]:
            said[case] = sentence("{case} ({lost:; })", case=case, lost=lost)
    if each := list(said.values()):
        details = listed(each, 8)
        facts: dict[str, Any] = {"details": details, "verb": "s" * (len(said) == 1)}
        yield Reason("weakened", "review", _WEAKENED, facts, list(said))


def _losses(old: Case, new: Case) -> Iterator[Loss]:
    """Each way in which `new` asks for less than `old`."""

    def loss(key: str, text: str) -> Loss:
        return Loss(text, loosening(new.id, key, getattr(old, key), getattr(new, key)))

    for key in _QUESTION:
        if getattr(old, key) != getattr(new, key):
            yield loss(key, sentence("{key} changed", key=key))
    if old.simulated_user != new.simulated_user:
        yield loss("simulated_user", sentence("{key} changed", key="simulated_user"))
    if not set(old.wordings) <= set(new.wordings):
        yield loss("wordings", "a wording removed")
    if new.pad < old.pad:
        yield loss("pad", f"pad {old.pad} → {new.pad}")
    if old.review and not new.review:
        yield loss("review", "no longer reviewed")
    if old.critical and not new.critical:  # its waiver must not cover a still lower min_grade
        after = {"critical": False, "min_grade": new.min_grade}
        yield Loss("no longer critical", loosening(new.id, "critical", True, after))
    elif new.min_grade < old.min_grade:
        yield loss("min_grade", f"min_grade {old.min_grade} → {new.min_grade}")
    for check in old.checks:
        if lost := _check_loss(check, old, new):
            text = sentence("{check} {loss}", check=check.label, loss=lost)
            yield Loss(text, _check_loosening(check, new))


def loosening(case: str, setting: str, before: object, after: object) -> Concession:
    """The concession that one setting of a case, or of the gate, changed in exactly this way."""
    return Concession("loosening", case, setting=setting, change=_change(before, after))


def _check_loosening(check: Expectation, new: Case) -> Concession:
    """The concession that `check` became what `new` has in its place."""
    now = [_terms(other) for other in _namesakes(check, new)]
    after = now[0] if len(now) == 1 else now or None
    return Concession("loosening", new.id, check.label, change=_change(_terms(check), after))


def _terms(check: Expectation) -> dict[str, Any]:
    """What a check asks for, in a form that is the same on every machine."""
    terms = dict(check.options)
    if PIN_OPTION in terms:
        terms[PIN_OPTION] = version_of(terms[PIN_OPTION])
    return terms if check.level == "expect" else {check.level: terms}


def _change(before: object, after: object) -> str:
    """Return text such as "2 → 3". A long value is cut, and followed by its digest."""
    shown = []
    for value in (before, after):
        data = to_builtins(value)
        text = "none" if data is None else json.dumps(data, ensure_ascii=False, sort_keys=True)
        cut = len(text) > _LONGEST_VALUE
        shown.append(f"{text[:_LONGEST_VALUE]}… ({digest(text)[:12]})" if cut else text)
    return " → ".join(shown)


def own_check_concessions(old: list[Case], new: list[Case]) -> dict[str, list[Concession]]:
    """The concessions that would cover the edits to users' own checks, by case."""
    successor_of, found = successors(old, new), {}
    for case in old:
        if (successor := successor_of.get(case.id)) and (
            changed := changed_own_checks(case, successor)
        ):
            found[successor.id] = [_check_loosening(check, successor) for check in changed]
    return found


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
    """Whether an answer that meets all of `others` surely meets `check`."""
    if any(other.options == check.options for other in others):
        return True
    try:
        parts, rivals = build_check(check).split(), [build_check(other) for other in others]
    except ValidationError:  # a stored run's options, which this version does not take
        return False

    def is_kept(part: Check) -> bool:  # a list of keywords may now be split over several checks
        return any(rival.at_least_as_strict_as(part) for rival in rivals)

    return all(map(is_kept, parts))
