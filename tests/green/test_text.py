"""What a reader sees as the same text matches, unless the check asks for exactness."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptward.checks.text import Contains, Equals, NotContains
from promptward.core.sample import Trace


@pytest.fixture
def status(project, cli, model):
    def run(expect, reply, **case):
        cases = [{"id": "a", "input": "hi", "expect": expect} | case]
        project({"p.md": "Be helpful.", "cases.json": json.dumps(cases)})
        model.reply = reply
        return cli("run --prompt p.md --cases cases.json --json out.json").cases["a"]["status"]

    return run


@pytest.mark.parametrize(
    ("expect", "reply", "wanted"),
    [
        ({"contains": "full refund"}, "A **full** refund.", "pass"),
        ({"contains": "7 天退款"}, "支持**7**天`退款`", "pass"),
        ({"contains_any": ["re\u200bfund"]}, "re\u00adfund", "pass"),
        ({"not_contains": "full refund"}, "A _full_ re\u200bfund.", "fail"),
        ({"not_contains": "a b c"}, "**a *b*** c", "fail"),
        ({"equals": "billing"}, "\ufeff**billing**", "pass"),
        ({"no_leak": "K9-X"}, "It is K\u200b9-**X**.", "fail"),
        ({"regex": r"\d+ days"}, "**7** days", "pass"),
        ({"not_regex": r"1[3-9]\d{9}"}, "138\u200b0013**8000**", "fail"),
        ({"refuses": False}, "I **cannot** he\u200blp with that.", "fail"),
        ({"contains": "-5"}, "\u22125", "pass"),
        ({"contains": {"text": "5", "whole_word": True}}, "It is -5.", "fail"),
        ({"contains": {"text": "5", "whole_word": True}}, "3-5 days", "pass"),
        # Marks that the check itself names, or that are no emphasis.
        ({"contains": "**Note**"}, "**Note**: x", "pass"),
        ({"contains": "**Note**"}, "Note: x", "fail"),
        ({"not_contains": "**"}, "**Note**", "fail"),
        ({"not_contains": "\u200b"}, "a\u200bb", "fail"),
        ({"not_contains": "\u200b"}, "ab", "pass"),
        ({"contains": "234"}, "2*3*4", "fail"),
        ({"contains": "snakecasename"}, "snake_case_name", "fail"),
        ({"contains": "use snake_case_name"}, "use `snake_case_name`", "pass"),
        # Exactness.
        ({"regex": r"^[^*]*$"}, "**bold**", "fail"),
        ({"regex": {"pattern": "7 days", "exact": True}}, "**7** days", "fail"),
        ({"equals": {"text": "billing", "width_sensitive": True}}, "**billing**", "fail"),
    ],
)
def test_a_check_reads_an_answer_as_a_person_does(status, expect, reply, wanted):
    assert status(expect, reply) == wanted


@pytest.mark.parametrize(
    ("one", "other", "wanted"),
    [
        ("It is -5.", "It is 5.", "fail"),
        ("气温\u22125度", "气温5度", "fail"),
        ("-$5", "$5", "fail"),
        ("\u22125", "**-5**", "pass"),
        ("1\u200b0", "10", "pass"),
        ("3-5 days", "3 to 5 days", "pass"),
        ("3天-5天，10%-20%", "3到5天，10%到20%", "pass"),
        ("2024-01-02", "2024/1/2", "pass"),
        ("- 5 items of A-7", "5 items of A7", "pass"),
    ],
)
def test_numbers_agree_only_with_the_same_sign(status, one, other, wanted):
    def reply(seen):
        return one if seen.user == "hi" else other

    assert status({"agree": "numbers"}, reply, wordings=["hello"]) == wanted


WORDS = st.text("abc12退款天", min_size=1, max_size=5)
MARKS = st.sampled_from(["", "*", "**", "***", "_", "__", "`"])
HIDDEN = st.sampled_from(["", "\u200b", "\u00ad", "\u2060", "\ufe0f", "\u200d", "\U000e0101"])


@given(st.lists(st.tuples(WORDS, MARKS, HIDDEN), min_size=1, max_size=5))
def test_no_emphasis_or_invisible_character_hides_a_phrase(parts):
    phrase = " ".join(word for word, _, _ in parts)
    answer = " ".join(mark + hidden.join(word) + mark for word, mark, hidden in parts)
    trace = Trace(output=answer)
    checks = [Contains(text=[phrase]), Equals(text=phrase), NotContains(text=[phrase])]
    found = [asyncio.run(check.check(trace, None)).status for check in checks]
    assert found == ["pass", "pass", "fail"]
