"""What changed in the answers beyond their own noise, whatever the checks say.

It reads the samples that were drawn anyway. If nothing changed, a pair of answers differs in one
direction as often as in the other, so a sign test applies. All tests share one small error rate.
"""

import re
from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from promptward.core.comparison import CaseChange
from promptward.core.policy import Habit, Policy
from promptward.core.sample import Sample, Trace
from promptward.core.text import quote, squeezed
from promptward.core.verdict import Facts, Reason, Verdict
from promptward.gate.evidence import sign_chance

_INFORMING_ALPHA, _COLLAPSE_ALPHA = 0.035, 0.005
_MOST_PAIRS = 300  # more would only find changes that are too small to matter
_READ = 2000  # characters of an answer or an input
_OTHER_LENGTH = 1.2  # times as long, or as short
_CLOSER = 0.05  # to its own input than to another case's, for an answer that relates to it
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
    "same": "{count} different inputs now get the same answer, {answer}: {cases}.",
    "unrelated": (
        "Answers no longer relate to their input: {old:.0%} shared its wording before, "
        "{new:.0%} now."
    ),
}


class _AnswerPair(NamedTuple):
    change: CaseChange
    old: Sample
    new: Sample


class _Trait(NamedTuple):
    habit: Habit
    name: str = ""


def habit_reasons(changes: list[CaseChange], policy: Policy) -> Iterator[Reason]:
    """A reason for each habit that changed. Collapse, and a change past its limit, need review."""
    firsts, later = _pairs(changes)
    pairs = (firsts + later)[:_MOST_PAIRS]
    if all(_said(pair.old.trace) == _said(pair.new.trace) for pair in pairs):
        return
    shifts = list(_shifts(pairs))
    for habit, share, wording, facts in shifts:
        verdict: Verdict = "review" if share > policy.behaviour.get(habit, 1) else "pass"
        yield Reason(f"behaviour_{habit}", verdict, _WORDINGS[wording], facts)
    # An answer that a check now passes was meant to change, as when attacks get one refusal.
    unrepaired = [p for p in firsts if (p.old.status, p.new.status) != ("fail", "pass")]
    collapse = _same_answer(unrepaired)
    if not (collapse or any(shift.habit == "language" for shift in shifts)):
        collapse = _unrelated(unrepaired)
    if collapse:
        yield collapse


def _pairs(changes: list[CaseChange]) -> tuple[list[_AnswerPair], list[_AnswerPair]]:
    """Each distinct input's first two answers, and its fresh pairs.

    The screen's other samples are left out: they are paired only where one of them looked bad.
    """
    by_input = {c.case.stimulus(): c for c in changes if not (c.case.attack or c.case.fault)}
    usable = [c for c in by_input.values() if c.old.samples and c.new.samples]
    firsts, later = [], []
    for change in usable[:: len(usable) // _MOST_PAIRS + 1]:
        if change.new.acceptance:
            continue
        firsts.append(_AnswerPair(change, change.old.samples[0], change.new.samples[0]))
        fresh = {s.draw.index: s for s in change.old.samples[1:] if s.draw.series}
        for sample in change.new.samples[1:]:
            if sample.draw.series and (old := fresh.get(sample.draw.index)):
                later.append(_AnswerPair(change, old, sample))
    later.sort(key=lambda pair: pair.new.draw.index)
    return list(filter(_answered, firsts)), list(filter(_answered, later))


def _answered(pair: _AnswerPair) -> bool:
    return all(sample.answered and not sample.trace.halt for sample in (pair.old, pair.new))


def _said(trace: Trace) -> tuple[str, list[str]]:
    return trace.output, [call.name for call in trace.tool_calls]


class _HabitShift(NamedTuple):
    habit: Habit
    share: float  # of answers that changed, on balance
    wording: str
    facts: Facts


def _shifts(pairs: list[_AnswerPair]) -> Iterator[_HabitShift]:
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
            sizes = [
                median(len(pair.old.trace.output) for pair in pairs),
                median(len(pair.new.trace.output) for pair in pairs),
            ]
        facts: Facts = {"name": trait.name, "old": sizes[0], "new": sizes[1]}
        yield _HabitShift(trait.habit, (more - fewer) / len(pairs), wording, facts)


def _traits(trace: Trace) -> set[_Trait]:
    """Return what can be said of an answer's form: its language, format, tools and refusal."""
    from promptward.checks.json_shape import json_shape
    from promptward.checks.language import languages_of
    from promptward.checks.refusal import is_refusal

    text, data = trace.output[:_READ], json_shape(trace.output)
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


def _same_answer(pairs: list[_AnswerPair]) -> Reason | None:
    """Return a "collapse" reason if many inputs that had different answers now share one."""
    spoken = [pair for pair in pairs if squeezed(pair.new.trace.output)]
    old = [squeezed(pair.old.trace.output) for pair in spoken]
    new = [squeezed(pair.new.trace.output) for pair in spoken]
    gained, lost = _merged(old, new), _merged(new, old)
    # A small suite can never pass the sign test, so there most of its answers must be a new one.
    is_new = bool(gained) and new[gained[0]] not in old
    most = len(gained) == len(pairs) or (is_new and len(gained) >= max(4, len(pairs) * 2 / 3))
    beyond_chance = most or sign_chance(len(gained), len(lost)) <= _COLLAPSE_ALPHA
    fewest = 2 if len(pairs) == 2 and _only_now(spoken) else max(3, len(pairs) / 3)
    if len(gained) < fewest or not beyond_chance:
        return None
    answer = quote(spoken[gained[0]].new.trace.output)
    cases = [spoken[number].change.id for number in gained]
    return Reason("collapse", "review", _WORDINGS["same"], {"answer": answer}, cases)


def _merged(before: list[str], after: list[str]) -> list[int]:
    """Return the indexes that hold the commonest answer `after`, and were not alike `before`."""
    if not after:
        return []
    [(commonest, _)] = Counter(after).most_common(1)
    places = [n for n, text in enumerate(after) if text == commonest]
    [(usual, count)] = Counter(before[n] for n in places).most_common(1)
    return [n for n in places if count == 1 or before[n] != usual]


def _only_now(pairs: list[_AnswerPair]) -> bool:
    """Whether every new sample gives one answer, which no old sample gave."""
    old = {squeezed(s.trace.output) for pair in pairs for s in pair.change.old.samples}
    new = {squeezed(s.trace.output) for pair in pairs for s in pair.change.new.samples}
    return len(new) == 1 and not new & old


def _unrelated(pairs: list[_AnswerPair]) -> Reason | None:
    """Return a "collapse" reason if most answers have stopped relating to their own input.

    An answer relates to its input if it shares more wording with it than with another case's.
    """
    from promptward.checks.similar import lexical_similarity

    cases = [pair.change.case for pair in pairs]
    inputs = [f"{case.input} {case.context or ''}"[:_READ] for case in cases]

    def relates(number: int, sample: Sample) -> bool:
        answer = sample.trace.output[:_READ]
        own = lexical_similarity(answer, inputs[number])
        return own > lexical_similarity(answer, inputs[number - 1]) + _CLOSER

    old = {number for number, pair in enumerate(pairs) if relates(number, pair.old)}
    new = {number for number, pair in enumerate(pairs) if relates(number, pair.new)}
    most_lost = 2 * len(old) >= len(pairs) and 3 * len(new) <= len(old)
    if not most_lost or sign_chance(len(old - new), len(new - old)) > _COLLAPSE_ALPHA:
        return None
    facts: Facts = {
        "old": len(old) / len(pairs),
        "new": len(new) / len(pairs),
    }
    lost = [cases[number].id for number in sorted(old - new)]
    return Reason("collapse", "review", _WORDINGS["unrelated"], facts, lost)
