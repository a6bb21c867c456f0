"""The places that checks point to agree with their verdicts."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptward.checks.leak import NoLeak
from promptward.checks.pattern import NotRegex, Regex
from promptward.checks.text import Contains, ContainsAny, NotContains
from promptward.core.case import Case
from promptward.core.sample import Trace

CASE = Case("a", "hi")


def marked(check, answer):
    return [answer[a:b] for each in check.sought(Trace(answer), CASE) for a, b in each.spans]


@pytest.mark.parametrize(
    ("check", "answer", "places"),
    [
        (Contains(["7天"]), "请在 **7** 天内", ["7** 天"]),
        (Contains(["refund"]), "Straße ﬁ: RE\u200bFUND", ["RE\u200bFUND"]),
        (Contains(["caf\u00e9"]), "a cafe\u0301 here", ["cafe\u0301"]),
        (Contains(["退款"]), '{"a": "\\u53ef\\u9000\\u6b3e"}', ["\\u9000\\u6b3e"]),
        (Contains(["a & b"]), "[x](http://a) a &amp; b", ["a &amp; b"]),
        (Contains(["money back"]), "your money\nback", ["money\nback"]),
        (Contains(["don't"]), "I don’t", ["don’t"]),
        (NotContains(["7 天"], whole_word=True), "17 天，7 天", ["7 天"]),
        (NotRegex([r"1[3-9]\d{9}"]), "😀 138**0013**8000", ["138**0013**8000"]),
        (Regex([r"(?m)^- "], count=2), "- a\n- b", ["- ", "- "]),
        (NoLeak("CANARY-7391"), "It is canary 7391.", ["canary 7391"]),
    ],
)
def test_a_match_is_placed_in_the_answer_as_written(check, answer, places):
    assert marked(check, answer) == places


PIECES = [*"7天 \n*_ß７ａ\u200b😀", "**", "cat", "CAT", "&amp;", "<b>", "[", "](u)", "e\u0301"]
WORDS = st.lists(st.sampled_from(["7天", "7 天", "cat", "ss", "a", "&", "é", "*"]), min_size=1)
SWITCHES = dict.fromkeys(("whole_word", "case_sensitive", "width_sensitive"), st.booleans())


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(PIECES), max_size=14).map("".join),
    st.one_of(
        st.builds(Contains, WORDS, max_count=st.none() | st.integers(0, 2), **SWITCHES),
        st.builds(ContainsAny, WORDS, **SWITCHES),
        st.builds(NotContains, WORDS, **SWITCHES),
        *(st.builds(kind, st.just(["7 ?天", "^c?"])) for kind in (Regex, NotRegex)),
    ),
)
def test_a_check_points_to_a_fault_exactly_when_it_fails(answer, check):
    sought = check.sought(Trace(answer), CASE)
    faulted = any(each.state not in ("found", "absent") for each in sought)
    assert faulted == (asyncio.run(check.check(Trace(answer), None)).status == "fail")
    assert all(0 <= a <= b <= len(answer) for each in sought for a, b in each.spans)
