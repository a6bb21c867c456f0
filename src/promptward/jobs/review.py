"""The queue of answers that a person should grade."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, structs

from promptward.checks.base import Finding
from promptward.core.comparison import Result
from promptward.core.errors import InputError, Where
from promptward.core.grades import graded_by, holding, standing
from promptward.core.review import Flaw, Review, ReviewGrade
from promptward.core.review_queue import Agreement, Item, agreement
from promptward.core.sentence import sentence
from promptward.core.text import excerpt, fold
from promptward.core.traffic import PRODUCTION
from promptward.engine.options import File, case_patterns, checked, open_suite, path_of
from promptward.files.text import shown
from promptward.files.writing import write_whole
from promptward.jobs.stored import stored_result
from promptward.jobs.waive import follow_reviews
from promptward.locale import words_for
from promptward.review.findings import Added, add_finding, one_check
from promptward.review.queue import every_answer, queue_of, with_conflicts
from promptward.review.sheet import read_sheet, write_sheet
from promptward.review.tryout import try_on
from promptward.store.git import user_name
from promptward.store.reviews import Reviews
from promptward.store.runs import Runs, read_head
from promptward.store.waivers import Waivers
from promptward.suite.selection import RUNS_SEARCHED

MAX_REASON = 2000

_Count = Annotated[int, Meta(ge=0, le=10**9)]
_QUOTED = 2000  # characters of the input and the answer that a review keeps for its readers


class ReviewQueue:
    """The answers that a person should grade. Each grade is stored at once."""

    def __init__(
        self, items: list[Item], author: str, blind: bool, suite: File | None, cases: list[str]
    ) -> None:
        self.items = items
        self.author = author
        self.blind = blind
        self._suite = suite
        self._cases = cases
        self._store = open_suite(suite).store
        self._reviews = Reviews(self._store)
        Waivers(self._store).read()  # a mistake in the file is said before anyone grades

    def reviews(self) -> dict[str, Review]:
        """The review that counts for each `Item.answer`: of several grades, the lowest."""
        return self._reviews.standing()

    def history(self) -> list[Review]:
        """Every grade and withdrawal, also those that were replaced, the oldest first."""
        return self._reviews.history()

    def waiting(self) -> list[Item]:
        """Items with no grade, or with a conflict. When blind, those that you have not graded."""
        held = self._reviews.held()
        if self.blind:
            done = set(graded_by(held, self.author))
        else:
            done = {key for key, review in standing(held).items() if not review.disputed}
        return [item for item in self.items if item.answer not in done]

    def grade(
        self,
        item: Item,
        grade: int | None,
        *,
        reason: str = "",
        failure: Flaw | None = None,
        accept: bool = False,
        settle: bool = False,
    ) -> None:
        """Grade an answer 0, 1 or 2, in place of your earlier grade; None withdraws that.

        `accept` lets its failure ship. Other reviewers' grades stay, unless you `settle`.
        """
        review = _review(item, grade, self.author, reason, failure, accept)
        held = self._reviews.held().get(item.answer, [])
        replaced = [each.id for each in held if settle or each.is_by(self.author)]
        if replaced or grade is not None:
            self._add([structs.replace(review, replaces=replaced)])

    def _add(self, reviews: list[Review]) -> None:
        """Store reviews, and keep the waivers in step with what they accept."""
        before = self._reviews.held()
        self._reviews.add(reviews)
        follow_reviews(self._store, before, self._reviews.held())

    def add_to_suite(self, item: Item, expect: Mapping[str, Any] | None = None) -> Added:
        """Give the item's case one more check, such as {"contains": ["7 days"]}.

        A case that the suite lacks, or holds in a spreadsheet, is added as a new case. The
        result's `tried` is what the check finds in the item's answer.
        """
        added = add_finding(open_suite(self._suite), self._cases, item, expect or {})
        return structs.replace(added, tried=self.try_check(item, expect)) if expect else added

    def try_check(self, item: Item, expect: Mapping[str, Any]) -> Finding:
        """What a check finds in the item's answer. One that needs a model is skipped."""
        return try_on(one_check(open_suite(self._suite), item.case, expect), item)

    def agreement(self) -> Agreement:
        """How far the checks and the judge agree with reviewers, and they with each other."""
        return agreement(self.history())

    def export_sheet(self, path: File, *, lang: str | None = None) -> int:
        """Write what is waiting to a new .xlsx or .csv file. Returns how many answers."""
        file, items = path_of(path), self.waiting()
        if (suffix := file.suffix.lower()) not in (".xlsx", ".csv"):
            raise InputError(sentence("a review sheet's name ends in .xlsx or .csv."))
        if file.exists():
            problem = sentence("this file exists, and may hold grades. Delete it, or name another.")
            raise InputError(problem, Where(shown(file)))
        if items:
            write_whole(file, write_sheet(items, suffix, words_for(lang), self.blind))
        return len(items)

    def import_sheet(self, path: File) -> list[Review]:
        """Store a filled sheet's grades: all, or none if a row is wrong. Returns the new ones.

        A row replaces only what the same reviewer gave in a sheet of the same name.
        """
        file, history = path_of(path), self.history()
        held, new = holding(history), []
        last_said = {_opinion(r): datetime.fromisoformat(r.time).timestamp() for r in history}
        for review, exported in self._filled(file):
            own = [each for each in held.get(review.answer, []) if each.is_by(review.author)]
            opinion = _opinion(review)
            # Said since the export, it has been imported, and perhaps changed or withdrawn.
            if last_said.get(opinion, -1) < exported and opinion not in map(_opinion, own):
                replaced = [each.id for each in own if each.sheet == file.name]
                new.append(structs.replace(review, replaces=replaced, sheet=file.name))
        self._add(new)
        return new

    def _filled(self, file: Path) -> list[tuple[Review, float]]:
        """Each reviewer's grade of each answer in a sheet, with the time of the export."""
        answers: dict[str, dict[str, Item]] = {}
        found: dict[tuple[str, str], tuple[Review, float]] = {}
        for row in read_sheet(file):
            try:
                if row.run not in answers:
                    result = stored_result(row.run, self._store)
                    answers[row.run] = {item.answer: item for item in every_answer(result)}
                if not (item := answers[row.run].get(row.answer)):
                    problem = sentence("this row's reference names no answer. Was it changed?")
                    raise InputError(problem)
                author = row.author or self.author
                review = _review(item, row.grade, author, row.reason, row.failure, row.accept)
                first, _ = found.setdefault((row.answer, fold(author)), (review, row.exported))
                if _opinion(first) != _opinion(review):
                    problem = sentence("an earlier row grades this answer differently. Keep one.")
                    raise InputError(problem)
            except InputError as error:
                raise InputError(error.message, row.where) from None
        return list(found.values())


def review_queue(
    result: Result | File | None = None,
    *,
    sample: int = 5,
    seed: int = 0,
    blind: bool = False,
    author: str | None = None,
    suite: File | None = None,
    cases: File | Sequence[File] | None = None,
) -> ReviewQueue:
    """What needs a person in a run or comparison, and a random `sample` of its passes.

    With no `result`, the latest stored one of the suite's cases and the latest of traffic.
    `cases` names the files that findings go to, in place of the suite's.
    """
    sample, seed = checked(sample, _Count, "sample"), checked(seed, _Count, "seed")
    found = open_suite(suite)
    given: list[Result | File] = [result] if result else [*_latest(found.store)]
    results = [r if isinstance(r, Result) else stored_result(r, found.store) for r in given]
    author = (author or "").strip() or user_name(found.folder)
    items = queue_of(results, sample, seed, blind)
    if not blind:
        reviews = Reviews(found.store).standing().values()
        items = with_conflicts(items, results, {r.answer for r in reviews if r.disputed})
    return ReviewQueue(items, author, blind, suite, case_patterns(cases))


def _latest(store: Path) -> list[File]:
    """Return the newest stored run of the suite's cases and the newest of traffic."""
    latest: dict[bool, File] = {}
    for path in reversed(Runs(store).paths()[-RUNS_SEARCHED:]):
        latest.setdefault(read_head(path).group == PRODUCTION, path)
    return list(latest.values()) or ["latest"]  # which says that there is none


def _opinion(review: Review) -> tuple[object, ...]:
    """Who said what of which answer."""
    said = review.grade, review.reason, review.failure, review.accepted
    return review.answer, fold(review.author), *said


def _review(
    item: Item, grade: int | None, author: str, reason: str, failure: Flaw | None, accept: bool
) -> Review:
    """Check a grade and return it as a review, not yet dated."""
    grade, reason = checked(grade, ReviewGrade, "grade"), reason.strip()
    if len(reason) > MAX_REASON:
        raise InputError(sentence("a reason has at most {most:,} characters.", most=MAX_REASON))
    if accept and (not reason or grade not in (0, 1)):
        raise InputError(sentence("accepting a regression takes a grade of 0 or 1, and a reason."))
    return Review(
        item.case.id,
        item.answer,
        grade,
        author,
        "",
        item.automatic,
        reason,
        checked(failure, Flaw, "failure") if grade in (0, 1) else None,
        accept,
        excerpt(item.case.question, _QUOTED),
        excerpt(item.sample.trace.output, _QUOTED),
    )
