"""What grading changes, as the plain data that the page shows."""

from promptward.core.grades import graded_by, holding, standing
from promptward.core.review import Review
from promptward.core.review_queue import agreement
from promptward.jobs.review import ReviewQueue
from promptward.locale import Words
from promptward.reports.agreement import pairwise_tables, reviewer_tables, signature
from promptward.reports.html.plain import View


def state_view(queue: ReviewQueue, words: Words) -> View:
    """Return the grades so far, and how far graders agree.

    Others' grades and the automatic ones would tell the sides apart, so a blind page gets only its
    reviewer's, and the agreement only once every answer is graded.
    """
    history = queue.history()
    withheld = queue.blind and bool(queue.waiting())
    found = agreement([] if withheld else history)
    held = holding(history)
    if queue.blind:
        history = [review for review in history if review.is_by(queue.author)]
        held = graded_by(held, queue.author)
    grades: dict[str, list[View]] = {item.answer: [] for item in queue.items}
    for review in history:
        if review.answer in grades:
            holds = review in held.get(review.answer, [])
            mine = review.is_by(queue.author)
            grades[review.answer].append(_review(review) | {"holds": holds, "mine": mine})
    return {
        "reviews": {key: _review(r) for key, r in standing(held).items() if key in grades},
        "grades": {key: own for key, own in grades.items() if own},
        "withheld": withheld,
        "checks": found.checks,
        "judge": found.judge,
        "intervals": {"checks": found.checks.share.interval, "judge": found.judge.share.interval},
        "disagreements": found.disagreements,
        "conflicts": [
            {"review": reviews[-1], "grades": [_review(review) for review in reviews]}
            for reviews in found.conflicts
        ],
        "reviewers": reviewer_tables(found, words),
        "pairwise": pairwise_tables(found.pairwise, words),
    }


def _review(review: Review) -> View:
    keys = ("grade", "author", "time", "reason", "failure", "accepted", "disputed")
    return {key: getattr(review, key) for key in keys} | {"signed": signature(review)}
