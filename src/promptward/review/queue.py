"""Which answers of a stored result a person should look at."""

from collections.abc import Iterable, Iterator
from itertools import chain
from random import Random
from string import ascii_uppercase
from typing import get_args

from msgspec import structs

from promptward.core.comparison import CaseChange, Comparison, Result
from promptward.core.digest import digest
from promptward.core.judge_audit import most_telling
from promptward.core.pairwise import JudgedPair
from promptward.core.review_queue import Item, Why
from promptward.core.run import CaseResult
from promptward.core.sample import Sample, answer_key
from promptward.core.traffic import PRODUCTION

QueuedCase = CaseChange | CaseResult

_PAIRS_FOR_A_PASS = 4  # so that the usual five spot checks bring enough pairs to check a judge


def queue_of(results: list[Result], passes: int, seed: int, blind: bool) -> list[Item]:
    """Return the answers to grade: all in doubt, then `passes` others picked by `seed`."""
    doubted: list[list[Item]] = []
    passed: list[list[Item]] = []
    for result in results:
        reasons = result.reasons if isinstance(result, Comparison) else []
        drifted = {case for r in reasons if "drift" in r.code for case in r.cases}
        named = {case for r in reasons if r.verdict != "pass" for case in r.cases}
        traffic = (result.new if isinstance(result, Comparison) else result).group == PRODUCTION
        rows: list[QueuedCase] = list(result.cases)
        for row in rows:
            why = _why(row, traffic, row.id in drifted, row.id in named)
            if why and (items := _items(row, why, result.id, traffic)):
                items += _counterparts(row, items) if blind else []
                (passed if why == "sampled" else doubted).append(items)
        doubted += _judged_items(result, _PAIRS_FOR_A_PASS * passes)
    passed.sort(key=lambda items: digest(seed, items[0].answer))
    doubted.sort(key=lambda items: get_args(Why).index(items[0].why))
    pairs = {pair.new: pair for result in results for pair in _pairs(result)}
    queue: dict[str, Item] = {}
    for item in chain(*doubted, *passed[:passes]):
        queue.setdefault(item.answer, structs.replace(item, pair=pairs.get(item.answer)))
    return _masked(queue.values(), seed) if blind else list(queue.values())


def with_conflicts(items: list[Item], results: list[Result], disputed: set[str]) -> list[Item]:
    """Return `items`, led by any `disputed` answers that are not among them."""
    missing = disputed - {item.answer for item in items}
    answers = (item for result in results if missing for item in every_answer(result))
    found = {item.answer: item for item in answers if item.answer in missing}
    return [*(structs.replace(item, why="disputed") for item in found.values()), *items]


def _pairs(result: Result) -> list[JudgedPair]:
    """The first pairs of a side-by-side comparison, less those whose answers were equal."""
    pairwise = result.pairwise if isinstance(result, Comparison) else None
    return [pair for pair in pairwise.pairs if pair.winners or pair.error] if pairwise else []


def _judged_items(result: Result, most: int) -> Iterator[list[Item]]:
    """Both answers of the pairs whose grades would tell most about the judge."""
    if pairs := most_telling(_pairs(result))[:most]:
        items = {item.answer: item for item in every_answer(result)}
        for pair in pairs:
            old, new = items[pair.old], items[pair.new]
            beside_old = structs.replace(new, why="judged", other=old.sample)
            yield [beside_old, structs.replace(old, why="judged")]


def every_answer(result: Result) -> Iterator[Item]:
    pairs = {pair.new: pair for pair in _pairs(result)}
    for run in (result.old, result.new) if isinstance(result, Comparison) else (result,):
        for row in run.cases:
            for answer, sample in _answers(row).items():
                yield Item(answer, result.id, "sampled", row.case, sample, pair=pairs.get(answer))


def _why(row: QueuedCase, traffic: bool, drifted: bool, named: bool) -> Why | None:
    new = row.new if isinstance(row, CaseChange) else row
    change = row.change if isinstance(row, CaseChange) else ""
    statuses = {sample.status for sample in new.samples}
    failed = "fail" in statuses or (isinstance(row, CaseChange) and row.old.status == "fail")
    tests: dict[Why, bool] = {
        "marked": new.case.review,
        "critical": new.case.critical and ("fail" in statuses or change == "unresolved"),
        "production": traffic and (failed or drifted or named),
        "regressed": change == "regressed",
        "failed": not change and new.status == "fail",
        "drifted": drifted,
        "flaky": change in ("flaky", "unresolved") or {"pass", "fail"} <= statuses,
        "unchecked": "skip" in statuses,
        "overruled": any(review.overrules or review.accepted for review in new.reviews),
        "sampled": statuses == {"pass"} and not new.reviews,
    }
    return next((why for why, holds in tests.items() if holds), None)


def _answers(result: CaseResult) -> dict[str, Sample]:
    return {answer_key(result.case, s.trace): s for s in result.samples if not s.failure}


def _items(row: QueuedCase, why: Why, run: str, traffic: bool) -> list[Item]:
    """Return a case's new answers to grade: the worst one for each set of failed checks.

    An answer that was reviewed, or that alone holds up a critical case, is always included.
    """
    new = row.new if isinstance(row, CaseChange) else row
    olds = _answers(row.old).values() if isinstance(row, CaseChange) else []
    other = max(olds, key=lambda sample: sample.grade, default=None)
    vetoes = why == "critical" and isinstance(row, CaseChange) and row.change != "regressed"
    chosen: dict[object, Item] = {}
    for answer, sample in sorted(_answers(new).items(), key=lambda entry: entry[1].grade):
        failed = tuple(check.label for check in sample.failed_checks)
        by_itself = sample.review or (vetoes and sample.status == "fail")
        if by_itself or failed or not chosen:
            item = Item(answer, run, why, new.case, sample, traffic, other)
            chosen.setdefault(answer if by_itself else failed, item)
    return list(chosen.values())


def _counterparts(row: QueuedCase, items: list[Item]) -> list[Item]:
    """Return as many of the best old answers as there are `items`, to hide which is new."""
    olds = _answers(row.old) if isinstance(row, CaseChange) else {}
    best = sorted(olds, key=lambda answer: -olds[answer].grade)[: len(items)]
    return [structs.replace(items[0], answer=answer, sample=olds[answer]) for answer in best]


def _masked(items: Iterable[Item], seed: int) -> list[Item]:
    """The cases shuffled, and each one's answers lettered in an order that tells nothing."""
    by_case: dict[tuple[str, str], list[Item]] = {}
    for item in sorted(items, key=lambda item: digest(seed, item.answer)):
        by_case.setdefault((item.run, item.case.id), []).append(item)
    cases = list(by_case.values())
    Random(seed).shuffle(cases)
    return [_lettered(answers, place) for answers in cases for place in range(len(answers))]


def _lettered(answers: list[Item], place: int) -> Item:
    """Return the answer at `place` with its letter, and the answer to show beside it.

    A is paired with B, and C with D. An odd last one is paired with the one before it.
    """
    if len(answers) == 1:
        return structs.replace(answers[0], other=None)
    lap, letter = divmod(place, len(ascii_uppercase))
    beside = answers[place ^ 1 if place ^ 1 < len(answers) else place - 1]
    name = f"{ascii_uppercase[letter]}{lap or ''}"
    return structs.replace(answers[place], letter=name, other=beside.sample)
