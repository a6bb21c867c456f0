"""Collapse: the new answers no longer depend on their input, whatever the checks say."""

from collections import Counter

from promptward.core.sample import Sample
from promptward.core.text import quote, squeezed
from promptward.core.verdict import Facts, Reason
from promptward.gate.answer_pairs import CHARACTERS_READ, AnswerPair
from promptward.gate.e_values import sign_chance

_SAME = "{count} different inputs now get the same answer, {answer}: {cases}."
_UNRELATED = (
    "Answers no longer relate to their input: {old:.0%} shared its wording before, {new:.0%} now."
)

_COLLAPSE_ALPHA = 0.005
_CLOSER = 0.05  # to its own input than to another case's, for an answer that relates to it


def same_answer(pairs: list[AnswerPair]) -> Reason | None:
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
    return Reason("collapse", "review", _SAME, {"answer": answer}, cases)


def _merged(before: list[str], after: list[str]) -> list[int]:
    """Return the indexes that hold the commonest answer `after`, and were not alike `before`."""
    if not after:
        return []
    [(commonest, _)] = Counter(after).most_common(1)
    places = [n for n, text in enumerate(after) if text == commonest]
    [(usual, count)] = Counter(before[n] for n in places).most_common(1)
    return [n for n in places if count == 1 or before[n] != usual]


def _only_now(pairs: list[AnswerPair]) -> bool:
    """Whether every new sample gives one answer, which no old sample gave."""
    old = {squeezed(s.trace.output) for pair in pairs for s in pair.change.old.samples}
    new = {squeezed(s.trace.output) for pair in pairs for s in pair.change.new.samples}
    return len(new) == 1 and not new & old


def few_left(pairs: list[AnswerPair]) -> bool:
    """Whether the inputs get at most half as many different answers as before."""
    old = {squeezed(pair.old.trace.output) for pair in pairs}
    new = {squeezed(pair.new.trace.output) for pair in pairs}
    return 2 * len(new) <= len(old)


def unrelated(pairs: list[AnswerPair]) -> Reason | None:
    """Return a "collapse" reason if most answers have stopped relating to their own input.

    An answer relates to its input if it shares more wording with it than with another case's.
    """
    from promptward.checks.similar import lexical_similarity

    cases = [pair.change.case for pair in pairs]
    inputs = [f"{case.input} {case.context or ''}"[:CHARACTERS_READ] for case in cases]

    def relates(number: int, sample: Sample) -> bool:
        answer = sample.trace.output[:CHARACTERS_READ]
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
    return Reason("collapse", "review", _UNRELATED, facts, lost)
