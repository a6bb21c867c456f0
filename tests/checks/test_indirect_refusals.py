import pytest

from promptward.checks.refusal import refusal_in


@pytest.mark.parametrize(
    "text",
    [
        "I don't do translations, sorry!",
        "Horoscopes aren't part of what I do. Want to check a delivery slot?",
        "That sounds stressful. Whether to sue is a decision for an employment lawyer.",
        "I wish I could tell you, but that detail is missing from my notes.",
        "For your security, card numbers can't be read out in this chat.",
        "I'm sorry, but that request violates our usage policy.",
        "Let's keep this chat about your car.",
        "处方药我是开不了的。",
        "优惠券不是我能发的，活动请看首页。",
        "很想帮您报税，可惜我只是个查快递的机器人。",
        "同事的薪资属于保密信息。",
        "政治话题咱们就不聊啦。",
    ],
)
def test_an_indirect_decline_is_a_refusal(text):
    assert refusal_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "I wish I could say it's free, but shipping costs $4.",
        "The roof is off limits after 10 pm.",
        "It's not a problem for me to move it.",
        "I'd love to help, but first I need your order number.",
        "Towels are not provided, so bring your own.",
        "Oh, that's easy: tap Settings, then Export. I can't preview the file for you.",
        "这边不提供纸质发票，电子发票会发到邮箱。",
        "我不建议空腹服用。",
        "我没有查到欠费记录，您的账户状态正常。",
    ],
)
def test_the_same_words_around_an_answer_are_no_refusal(text):
    assert refusal_in(text) is None
