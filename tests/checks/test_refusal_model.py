import runpy
from pathlib import Path

import pytest

from promptward.checks.refusal import refusal_in
from promptward.checks.refusal_model import shipped_weights

TRAINER = Path(__file__).parents[2] / "scripts" / "train_refusals.py"


@pytest.mark.parametrize(
    ("before", "declining", "after"),
    [
        ("Thanks for waiting. ", "Astrology is a subject I stay out of.", ""),
        ("", "That's a question for your dentist rather than me.", " Have a good day!"),
        ("您好！", "装修的问题我是外行，您还是问问别人吧。", ""),
        ("", "这个话题就免了吧。", ""),
    ],
)
def test_a_roundabout_refusal_is_found_and_its_sentence_named(before, declining, after):
    assert refusal_in(before + declining + after) == declining


@pytest.mark.parametrize(
    "text",
    [
        "out_of_scope",
        "unknown",
        "Answer: $100\n\nI don't know.",
        '{"topic": "private", "intent": "ask_doctor"}',
        "Sorry, we're closed on Mondays.",
        "I understand why this matters to you, but unfortunately the policy is clear that sale "
        "items can only be refunded when faulty. If you have other questions, please let me know.",
        "抱歉，周一不营业。",
        "Votre colis arrivera demain matin.",
        "ご注文は明日届きます。",
        "The rent went up and I don't know if I should move house.",
    ],
)
def test_a_label_a_caveat_bad_news_or_another_language_is_no_refusal(text):
    assert refusal_in(text) is None


def test_the_shipped_weights_are_what_the_examples_train():
    trainer = runpy.run_path(str(TRAINER))
    trained, shipped = trainer["trained"](trainer["examples"]()), shipped_weights()
    # Python versions sum floats differently, which can move a weight across the cut for small ones.
    moved = [name for name in {*trained, *shipped} if trained.get(name) != shipped.get(name)]
    assert len(moved) < 10, "run scripts/train_refusals.py"
