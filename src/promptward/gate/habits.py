"""What changed in the answers beyond their own noise, whatever the checks say.

It reads the samples that were drawn anyway. If nothing changed, a pair of answers differs in one
direction as often as in the other, so a sign test applies. These tests and those of
`collapse` share one small error rate.
"""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import fmean, median
from typing import NamedTuple

from promptward.core.comparison import CaseChange
from promptward.core.policy import Habit, Policy
from promptward.core.sample import Trace
from promptward.core.verdict import Facts, Reason, Verdict
from promptward.gate.answer_pairs import CHARACTERS_READ, MOST_PAIRS, AnswerPair, answer_pairs
from promptward.gate.collapse import few_left, same_answer, unrelated
from promptward.gate.e_values import sign_chance

_INFORMING_ALPHA = 0.035
_OTHER_LENGTH = 1.2  # times as long, or as short
_LIST = re.compile(r"^ *(?:[-*•] |\d+[.)] |\d+、).*\n+ *(?:[-*•] |\d+[.)] |\d+、)", re.MULTILINE)
_MARKDOWN = re.compile(r"^#{1,6} |^```|^\|.*\|$|\*\*[^*\n]+\*\*", re.MULTILINE)

_WORDINGS = {
    "longer": "Answers are longer: typically {old:,.0f} characters before, {new:,.0f} now.",
    "shorter": "Answers are shorter: typically {old:,.0f} characters before, {new:,.0f} now.",
    "language": "Answers in the language {name}: {old:.0%} before, {new:.0%} now.",
    "format": "Answers that use {name}: {old:.0%} before, {new:.0%} now.",
    "list": "Answers that hold a list: {old:.0%} before, {new:.0%} now.",
    "refusals": "Answers that refuse: {old:.0%} before, {new:.0%} now.",
    "tools": "Answers that call the tool {name}: {old:.0%} before, {new:.0%} now.",
}


class _Trait(NamedTuple):
    habit: Habit
    name: str = ""


def habit_reasons(changes: list[CaseChange], policy: Policy) -> Iterator[Reason]:
    """A reason for each habit that changed. Collapse, and a change past its limit, need review."""
    firsts, later = answer_pairs(changes)
    pairs = (firsts + later)[:MOST_PAIRS]
    if all(_said(pair.old.trace) == _said(pair.new.trace) for pair in pairs):
        return
    shifts = list(_shifts(pairs))
    for habit, share, wording, facts in shifts:
        verdict: Verdict = "review" if share > policy.behaviour.get(habit, 1) else "pass"
        yield Reason(f"behaviour_{habit}", verdict, _WORDINGS[wording], facts)
    # An answer that a check now passes was meant to change, as when attacks get one refusal.
    unrepaired = [p for p in firsts if (p.old.status, p.new.status) != ("fail", "pass")]
    collapse = same_answer(unrepaired)
    # A translation shares no wording with its input either, but stays as varied as before.
    translated = any(shift.habit == "language" for shift in shifts) and not few_left(unrepaired)
    if not (collapse or translated):
        collapse = unrelated(unrepaired)
    if collapse:
        yield collapse


def _said(trace: Trace) -> tuple[str, list[str]]:
    return trace.output, [call.name for call in trace.tool_calls]


class _HabitShift(NamedTuple):
    habit: Habit
    share: float  # of answers that changed, on balance
    wording: str
    facts: Facts


def _shifts(pairs: list[AnswerPair]) -> Iterator[_HabitShift]:
    """The habits in which the pairs differ one way more often than chance explains."""
    before, after = Counter[_Trait](), Counter[_Trait]()  # answers that have each trait
    gained, lost = Counter[_Trait](), Counter[_Trait]()  # pairs in which only one side has it
    for pair in pairs:
        old, new = _traits(pair.old.trace), _traits(pair.new.trace)
        before.update(old)
        after.update(new)
        gained.update(new - old)
        lost.update(old - new)
        then, now = len(pair.old.trace.output), len(pair.new.trace.output)
        if max(then, now) > _OTHER_LENGTH * min(then, now):
            direction = gained if now > then else lost
            direction[_Trait("length")] += 1
    moved = sorted(gained + lost)
    for trait in moved:
        more, fewer = sorted((gained[trait], lost[trait]), reverse=True)
        if 2 * sign_chance(more, fewer) * len(moved) > _INFORMING_ALPHA:
            continue
        wording: str = "list" if trait == ("format", "list") else trait.habit
        sizes = [before[trait] / len(pairs), after[trait] / len(pairs)]
        if trait.habit == "length":
            wording = "longer" if gained[trait] > lost[trait] else "shorter"
            sizes = _typical_lengths(pairs, longer=wording == "longer")
        facts: Facts = {"name": trait.name, "old": sizes[0], "new": sizes[1]}
        yield _HabitShift(trait.habit, (more - fewer) / len(pairs), wording, facts)


def _typical_lengths(pairs: list[AnswerPair], longer: bool) -> list[float]:
    """The old and new median length, or the means if the medians hide the change."""
    old = [len(pair.old.trace.output) for pair in pairs]
    new = [len(pair.new.trace.output) for pair in pairs]
    less, more = (old, new) if longer else (new, old)
    if median(more) > _OTHER_LENGTH * median(less):
        return [median(old), median(new)]
    return [fmean(old), fmean(new)]


def _traits(trace: Trace) -> set[_Trait]:
    """Return what can be said of an answer's form: its language, format, tools and refusal."""
    from promptward.checks.json_shape import json_shape
    from promptward.checks.language import languages_of
    from promptward.checks.refusal import is_refusal

    text, data = trace.output[:CHARACTERS_READ], json_shape(trace.output)
    is_json = data.form in ("valid", "fenced") and isinstance(data.value, dict | list)
    holds = {
        _Trait("refusals"): is_refusal(trace),
        _Trait("format", "JSON"): is_json,
        _Trait("format", "list"): _LIST.search(text),
        _Trait("format", "Markdown"): _MARKDOWN.search(text),
    }
    found = {trait for trait, held in holds.items() if held}
    found.update(_Trait("tools", call.name) for call in trace.tool_calls)
    if len(languages := languages_of(text)) == 1:
        found.add(_Trait("language", languages[0]))
    return found
