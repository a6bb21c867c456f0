"""The queue of answers that a person should grade."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, structs

from promptward.core.comparison import Result
from promptward.core.errors import InputError, Where
from promptward.core.review import Flaw, Grade, Review
from promptward.core.review_queue import Agreement, Item, agreement
from promptward.core.text import excerpt
from promptward.core.traffic import PRODUCTION
from promptward.engine.options import File, case_patterns, checked, open_suite, path_of
from promptward.files.text import shown
from promptward.files.writing import write_whole
from promptward.jobs.stored import stored_result
from promptward.jobs.waive import follow_reviews
from promptward.locale import words_for
from promptward.review.findings import Added, add_finding
from promptward.review.queue import every_answer, queue_of
from promptward.review.sheet import read_sheet, write_sheet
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
        """The suite's standing reviews, by `Item.answer`."""
        return self._reviews.standing()

    def waiting(self) -> list[Item]:
        done = self.reviews()
        return [item for item in self.items if item.answer not in done]

    def grade(
        self,
        item: Item,
        grade: int | None,
        *,
        reason: str = "",
        failure: Flaw | None = None,
        accept: bool = False,
    ) -> None:
        """Grade an answer 0, 1 or 2; None withdraws its review. `accept` lets its failure ship."""
        self._add([_review(item, grade, self.author, reason, failure, accept)])

    def _add(self, reviews: list[Review]) -> None:
        """Store reviews, and keep the waivers in step with what they accept."""
        before = list(self.reviews().values())
        self._reviews.add(reviews)
        follow_reviews(self._store, before, list(self.reviews().values()))

    def add_to_suite(self, item: Item, expect: Mapping[str, Any] | None = None) -> Added:
        """Give the item's case one more check, such as {"contains": ["7 days"]}.

        A case that the suite lacks, or holds in a spreadsheet, is added as a new case.
        """
        return add_finding(open_suite(self._suite), self._cases, item, expect or {})

    def agreement(self) -> Agreement:
        """How far the checks and the judge agree with all of the suite's standing reviews."""
        return agreement(list(self.reviews().values()))

    def export_sheet(self, path: File, *, lang: str | None = None) -> int:
        """Write what is waiting to a new .xlsx or .csv file. Returns how many answers."""
        file, items = path_of(path), self.waiting()
        if (suffix := file.suffix.lower()) not in (".xlsx", ".csv"):
            raise InputError("a review sheet's name ends in .xlsx or .csv.")
        if file.exists():
            problem = "this file exists, and may hold grades. Delete it, or name another."
            raise InputError(problem, Where(shown(file)))
        if items:
            write_whole(file, write_sheet(items, suffix, words_for(lang), self.blind))
        return len(items)

    def import_sheet(self, path: File) -> list[Review]:
        """Store a filled sheet's grades: all, or none if a row is wrong. Returns the new ones."""
        answers: dict[str, dict[str, Item]] = {}
        found: dict[str, Review] = {}
        for row in read_sheet(path_of(path)):
            try:
                if row.run not in answers:
                    result = stored_result(row.run, self._store)
                    answers[row.run] = {item.answer: item for item in every_answer(result)}
                if not (item := answers[row.run].get(row.answer)):
                    raise InputError("this row's reference names no answer. Was it changed?")
                author = row.author or self.author
                review = _review(item, row.grade, author, row.reason, row.failure, row.accept)
                if found.setdefault(row.answer, review) != review:
                    raise InputError("an earlier row grades this answer differently. Keep one.")
            except InputError as error:
                raise InputError(error.message, row.where) from None
        standing = {key: structs.replace(r, time="") for key, r in self.reviews().items()}
        new = [review for review in found.values() if standing.get(review.answer) != review]
        self._add(new)
        return new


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
    return ReviewQueue(items, author, blind, suite, case_patterns(cases))


def _latest(store: Path) -> list[File]:
    """Return the newest stored run of the suite's cases and the newest of traffic."""
    latest: dict[bool, File] = {}
    for path in reversed(Runs(store).paths()[-RUNS_SEARCHED:]):
        latest.setdefault(read_head(path).group == PRODUCTION, path)
    return list(latest.values()) or ["latest"]  # which says that there is none


def _review(
    item: Item, grade: int | None, author: str, reason: str, failure: Flaw | None, accept: bool
) -> Review:
    """Check a grade and return it as a review, not yet dated."""
    grade, reason = checked(grade, Grade, "grade"), reason.strip()
    if len(reason) > MAX_REASON:
        raise InputError(f"a reason has at most {MAX_REASON:,} characters.")
    if accept and (not reason or grade not in (0, 1)):
        raise InputError("accepting a regression takes a grade of 0 or 1, and a reason.")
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
        excerpt(item.case.input, _QUOTED),
        excerpt(item.sample.trace.output, _QUOTED),
    )
