"""The queue as the plain data that the page shows."""

from msgspec import structs

from promptward.core.message import assistant_message, user_message
from promptward.core.review import FLAWS, Review
from promptward.core.review_queue import Item, agreement
from promptward.core.sample import Sample, Trace
from promptward.jobs.review import MAX_REASON, ReviewQueue
from promptward.locale import Words
from promptward.reports.agreement import pairwise_tables
from promptward.reports.html.plain import View, filled
from promptward.reports.html.views import case_view, sample_view
from promptward.review.sheet import WHYS


def settings_view(queue: ReviewQueue, words: Words) -> View:
    flaws = {flaw: words.say(name) for flaw, name in FLAWS.items()}
    return {"author": queue.author, "blind": queue.blind, "flaws": flaws, "maxReason": MAX_REASON}


def item_view(item: Item, words: Words, blind: bool) -> View:
    """When `blind`, nothing that tells the sides apart leaves the server."""
    about = case_view(item.case)
    if blind:
        sample = _only_what_was_said(item, words)
        return filled(answer=item.answer, about=about, sample=sample, letter=item.letter)
    return filled(
        answer=item.answer,
        about=about,
        why=item.why,
        whyText=words.say(WHYS[item.why]),
        traffic=item.traffic,
        # Its review may change while the page is open, so that comes with the state.
        sample=sample_view(structs.replace(item.sample, review=None), words, item.case),
        other=item.other and sample_view(item.other, words, item.case),
    ) | {"automatic": item.automatic.grade}


def state_view(queue: ReviewQueue, words: Words) -> View:
    """All that a review changes."""
    reviews = queue.reviews()
    found = agreement(list(reviews.values()))
    return {
        "reviews": {
            item.answer: _review(reviews[item.answer])
            for item in queue.items
            if item.answer in reviews
        },
        "checks": found.checks,
        "judge": found.judge,
        "intervals": {"checks": found.checks.share.interval, "judge": found.judge.share.interval},
        "disagreements": [_without_pair(review) for review in found.disagreements],
        # They name the old and the new side, which would guide the rest of a blind review.
        "pairwise": [] if queue.blind else pairwise_tables(found.pairwise, words),
    }


def _without_pair(review: Review) -> Review:
    """A pair tells which answer is the new one."""
    return structs.replace(review, automatic=structs.replace(review.automatic, pair=None))


def _review(review: Review) -> View:
    keys = ("grade", "author", "time", "reason", "failure", "accepted")
    return {key: getattr(review, key) for key in keys}


def _only_what_was_said(item: Item, words: Words) -> View:
    """The conversation as the case has it: the messages that were sent would show the prompt."""
    case, trace = item.case, item.sample.trace
    messages = list(case.history)
    for turn, played in zip(case.turns, trace.turns, strict=False):
        messages.append(user_message(turn.input))
        messages.append(assistant_message(played.output))
    messages.append(user_message(case.input))
    wordings = [Trace(wording.output) for wording in trace.wordings]
    said = Trace(trace.output, messages, trace.tool_calls, wordings=wordings)
    view = sample_view(Sample(item.sample.draw, "pass", 0, said), words)
    return filled(**{key: view.get(key) for key in ("output", "messages", "wordings")})
