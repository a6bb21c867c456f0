"""The queue as the plain data that the page shows."""

from msgspec import structs

from promptward.core.review import FLAWS
from promptward.core.review_queue import Item
from promptward.core.sample import answer_key
from promptward.jobs.review import MAX_REASON, ReviewQueue
from promptward.locale import Words
from promptward.reports.html.plain import View, filled
from promptward.reports.html.views import case_view, sample_view
from promptward.review.sheet import WHYS
from promptward.review.transcript import transcript_view


def settings_view(queue: ReviewQueue, words: Words) -> View:
    flaws = {flaw: words.say(name) for flaw, name in FLAWS.items()}
    return {"author": queue.author, "blind": queue.blind, "flaws": flaws, "maxReason": MAX_REASON}


def item_view(item: Item, words: Words, blind: bool) -> View:
    """Return one item for the page. If `blind`, without anything that tells the sides apart."""
    about = case_view(item.case)
    if blind:
        beside = item.other and answer_key(item.case, item.other.trace)
        said = {"sample": transcript_view(item.case, item.sample)}
        return filled(answer=item.answer, about=about, letter=item.letter, beside=beside) | said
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
