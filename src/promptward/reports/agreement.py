"""How far the checks and the judge agree with reviewers, and they with each other."""

from promptward.core.judge_audit import JudgeAudit
from promptward.core.review import Review
from promptward.core.review_queue import Agreement
from promptward.core.text import excerpt
from promptward.locale import Words
from promptward.reports.screen import Screen
from promptward.reports.sections import Section


def print_agreement(found: Agreement, screen: Screen) -> None:
    say = screen.words.say
    rows = [
        [
            say(name),
            str(tally.share),
            str(tally.too_lenient),
            str(tally.too_strict),
        ]
        for name, tally in {"Checks": found.checks, "Judge": found.judge}.items()
        if tally.total
    ]
    if rows:
        screen.table(
            Section(["Grader", "Agrees with reviewers", "Too lenient", "Too strict"], rows)
        )
    rows = [_disagreement_row(review) for review in found.disagreements]
    if rows:
        columns = ["Disagreement", "Checks", "Judge", "Person", "Reviewer", "Reason"]
        screen.table(Section(columns, rows), most=None)
    rows = [
        [
            review.case,
            str(review.grade),
            signature(review),
            review.time[:10],
            excerpt(review.reason),
        ]
        for reviews in found.conflicts
        for review in reviews
    ]
    if rows:
        columns = [say("Conflict"), say("Grade"), say("Reviewer"), say("Date"), say("Reason")]
        screen.table(Section(columns, rows), most=None)
    words = screen.words
    for section in reviewer_tables(found, words) + pairwise_tables(found.pairwise, words):
        screen.table(section, most=None)


def _disagreement_row(review: Review) -> list[str]:
    grades = (review.automatic.checks, review.automatic.judge, review.grade)
    cells = ["-" if grade is None else str(grade) for grade in grades]
    return [review.case, *cells, review.author, excerpt(review.reason or review.failure or "")]


def signature(review: Review) -> str:
    """Return who gave a review, with the sheet that it came in, if any."""
    return f"{review.author} ({review.sheet})" if review.sheet else review.author


def reviewer_tables(found: Agreement, words: Words) -> list[Section]:
    """How far each two reviewers agree, if any graded the same answers."""
    say = words.say
    rows = [
        [
            " / ".join(each.names),
            str(each.same_outcome),
            str(each.same_grade),
            "–" if each.kappa is None else f"{each.kappa:.2f}",
        ]
        for each in found.reviewers
    ]
    columns = [say("Two reviewers"), say("Agree on pass or fail"), say("Same grade"), say("Kappa")]
    return [Section(columns, rows)] if rows else []


def pairwise_tables(found: JudgeAudit | None, words: Words) -> list[Section]:
    """The side-by-side judge's agreement and biases, then the pairs on which people differ."""
    if not found:
        return []
    say = words.say
    shares = {
        say("Agrees where reviewers prefer one answer"): found.agrees,
        say("Picks the answer shown first (50% is unbiased)"): found.picks_first,
        say("Picks the longer answer"): found.picks_longer,
        say("Reviewers pick the longer answer"): found.people_pick_longer,
    }
    rows = [[say("Pairs graded"), f"{found.graded:,}"]]
    rows += [[name, str(share)] for name, share in shares.items() if share.total]
    tables = [Section([say("The side-by-side judge"), say("Share [95% interval]")], rows)]
    choices = {1: say("New"), -1: say("Old"), 0: say("Tied")}
    rows = [
        [
            each.pair.case,
            choices[each.pair.value],
            choices[each.preference],
            excerpt(each.new.reason or each.old.reason),
        ]
        for each in found.differing
    ]
    columns = [say("Differing pair"), say("Judge"), say("Person"), say("Reason")]
    return [*tables, Section(columns, rows)] if rows else tables
