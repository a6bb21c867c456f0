"""All that people have said of answers: which grades hold, which one counts, and who agrees.

A grade holds until a later review names it among those that it replaces. So no order of writing,
importing or merging can push one aside.
"""

from collections.abc import Iterable
from itertools import combinations

from msgspec import Struct, structs

from promptward.core.judge_audit import Proportion
from promptward.core.review import Review
from promptward.core.text import fold

Held = dict[str, list[Review]]  # by answer, the oldest first


def graded_by(held: Held, author: str) -> Held:
    """Return only this author's grades, and only the answers that have one."""
    own: Held = {}
    for answer, reviews in held.items():
        if theirs := [review for review in reviews if review.is_by(author)]:
            own[answer] = theirs
    return own


def holding(history: Iterable[Review]) -> Held:
    """The grades that nobody has replaced or withdrawn. `history` has the oldest first."""
    reviews = list(history)
    replaced = {(review.answer, name) for review in reviews for name in review.replaces or []}
    # In format 1, each review replaced all those before it.
    last = {review.answer: review for review in reviews if review.replaces is None}
    held: Held = {}
    for review in reviews:
        outdated = review.replaces is None and review is not last[review.answer]
        if review.grade is not None and not outdated and (review.answer, review.id) not in replaced:
            held.setdefault(review.answer, []).append(review)
    return held


def standing(held: Held) -> dict[str, Review]:
    """The review that counts for each answer: the lowest grade, so that no doubt is outvoted."""
    found = {}
    for answer, reviews in held.items():
        lowest = min(reversed(reviews), key=lambda review: (review.grade, not review.accepted))
        passes = {reviews[-1].passes(review.grade) for review in reviews}
        found[answer] = structs.replace(lowest, disputed=len(passes) > 1)
    return found


class Concord(Struct, frozen=True):
    """Two reviewers, on the answers that both graded."""

    names: tuple[str, str]
    same_outcome: Proportion  # pass or fail
    same_grade: Proportion
    kappa: float | None  # Cohen's, on pass or fail; None if both only ever said the same one


def concords(history: Iterable[Review]) -> list[Concord]:
    """Each two reviewers' agreement, by their last grades from before any was settled."""
    names: dict[str, str] = {}
    own: dict[str, dict[str, Review]] = {}
    authors: dict[str, str] = {}
    for review in history:
        authors[review.id] = author = fold(review.author)
        names.setdefault(author, review.author)
        if all(authors.get(name, author) == author for name in review.replaces or []):
            own.setdefault(author, {})[review.answer] = review
    found = []
    for one, other in combinations(sorted(own), 2):
        both = [(own[one][key], own[other][key]) for key in own[one].keys() & own[other].keys()]
        if graded := [(a, b) for a, b in both if a.grade is not None and b.grade is not None]:
            found.append(_concord((names[one], names[other]), graded))
    return found


def _concord(names: tuple[str, str], graded: list[tuple[Review, Review]]) -> Concord:
    total = len(graded)
    outcomes = [(a.passes(a.grade), a.passes(b.grade)) for a, b in graded]
    agreed = sum(a == b for a, b in outcomes)
    first, second = (sum(passes) / total for passes in zip(*outcomes, strict=True))
    by_chance = first * second + (1 - first) * (1 - second)
    return Concord(
        names,
        Proportion(agreed, total),
        Proportion(sum(a.grade == b.grade for a, b in graded), total),
        (agreed / total - by_chance) / (1 - by_chance) if by_chance < 1 else None,
    )
