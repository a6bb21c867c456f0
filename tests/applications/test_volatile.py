"""Text that differs from one run to the next, such as the date."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptward
from promptward.core.call import Request
from promptward.core.volatile import masked, suggested, unmasked

DATE, ID = r"\d{4}-\d{2}-\d{2}", "[0-9a-f]{32}"
DATED = """
import os, uuid
from llm import ask
def answer(text):
    return ask(f"Today is {os.environ['TODAY']}, be kind. Request {uuid.uuid4().hex}.\\n{text}")
"""


@pytest.fixture(autouse=True)
def today(monkeypatch):
    monkeypatch.setenv("TODAY", "2026-03-01")


def said(text):
    return Request([{"role": "user", "content": text}])


def test_the_model_gets_volatile_text_and_a_replay_ignores_it(suite, model, monkeypatch):
    suite(DATED, ["a", "b"], volatile=[DATE, ID])
    model.reply = lambda seen: seen.user[-1]
    assert promptward.run().calls.live == 2
    assert re.match(f"Today is 2026-03-01, be kind. Request {ID}", model.requests[0].user)
    assert promptward.prune(delete=True).recordings == []
    monkeypatch.setenv("TODAY", "2026-04-15")
    run = promptward.run(mode="replay")
    assert (run.exit_code, [case.output for case in run.cases]) == (0, ["a", "b"])
    suite(DATED.replace("kind", "rude"), ["a"], volatile=[DATE, ID])
    failure = promptward.run(mode="replay").cases[0].samples[0].failure
    assert failure.kind == "replay_miss" and "volatile:" not in failure.message


def test_a_miss_prints_the_line_that_makes_the_same_recordings_replay(
    suite, model, cli, monkeypatch
):
    suite(DATED, ["a"])
    Path("promptward.yaml").write_text(
        settings := "target: {python: 'app:answer'}\ncases: cases.json\n"
    )
    cli("run")
    monkeypatch.setenv("TODAY", "2026-04-15")
    missed = cli("run --mode replay")
    assert missed.code == 3
    Path("promptward.yaml").write_text(settings + re.search(r"volatile: .*", missed.output)[0])
    assert cli("run --mode replay").code == 0
    promptward.prune(keep=1, delete=True)
    assert (cli("run --mode replay").code, len(model.requests)) == (0, 1)


def test_a_retry_with_a_new_id_gets_another_answer(suite, model):
    code = DATED + "once = answer\ndef answer(text): return once(text) + once(text)"
    suite(code, ["a"], volatile=[ID])
    model.reply = lambda _: str(len(model.requests))
    assert [promptward.run(mode=m).cases[0].output for m in ("auto", "replay")] == ["12", "12"]


def test_blame_reverts_an_edit_beside_volatile_text_and_sends_that_text(suite, model, cli):
    cases = [{"id": "a", "input": "question", "expect": {"contains": "gladly"}}]
    suite(DATED, cases, "old", volatile=[DATE, ID])
    suite(DATED.replace("kind", "rude").replace("Request", "Ticket"), cases, volatile=[DATE, ID])
    model.reply = lambda seen: "gladly" if "kind" in seen.user else "no"
    ended = cli("blame --old old --concurrency 2 --json out.json")
    [culprit] = ended.json["culprits"]
    assert "rude" in culprit["new_text"] and "Ticket" not in culprit["new_text"]
    assert all(re.search(f"2026-03-01, .* {ID}", seen.user) for seen in model.requests)


def test_a_judge_is_asked_again_about_an_answer_with_another_date(suite, model, monkeypatch):
    code = "import os\ndef answer(text): return os.environ['TODAY']"
    suite(code, ["a"], volatile=[DATE], judge="j", expect={"judge": "Names a day in March."})
    model.reply = lambda seen: "2" if "-03-" in seen.user else "0"
    assert promptward.run().exit_code == 0
    monkeypatch.setenv("TODAY", "2026-04-15")
    assert promptward.run().exit_code == 1


def test_a_pattern_that_hides_a_prompts_own_words_gets_a_warning(project, model):
    project({"p.md": "The sale ends on 2026-01-01.", "c.yaml": "- input: hi"})
    project({"promptward.yaml": {"prompt": "p.md", "cases": "c.yaml", "volatile": DATE}})
    assert any("matches text in p.md" in warning for warning in promptward.run().warnings)


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [("(", "invalid regex"), (r"\d*", "matches empty text"), (DATE, "would share one reply")],
)
def test_a_pattern_that_cannot_be_meant_is_refused(suite, model, cli, pattern, problem):
    suite(DATED, ["Is 2026-05-01 a holiday?", "Is 2026-05-06 a holiday?"], volatile=[pattern])
    ended = cli("run")
    assert (ended.code, model.requests) == (2, [])
    assert problem in ended.output and "promptward.yaml:" in ended.output


@pytest.mark.parametrize(
    ("then", "now", "count"),
    [
        ("今天是2026年3月1日，星期日", "今天是2026年11月12日，星期四", 2),
        ("2026-03-01T09:00:01.250", "2026-03-02T10:30:59.999", 2),
        ("Sunday, March 1, 2026", "Monday, April 13, 2026", 2),
        ("0b1f6c1e-8d1c-4f0a-9a55-1c2d3e4f5a6b", "7c9e6679-7425-40de-944b-e07fc1f90ae7", 1),
        ("t=1772323200", "t=1772409600", 1),
        ("within 7 days of 2026-03-01", "within 9 days of 2026-03-02", 0),
    ],
)
def test_only_the_patterns_that_are_needed_are_suggested(then, now, count):
    assert len(suggested(said(then), said(now))) == count


@given(st.lists(st.sampled_from(["a", " ", "1", "23", "<volatile>", "日", "x" * 45])).map("".join))
def test_masking_is_steady_and_can_be_undone(text):
    request, patterns = said(text), [r"\d+", "(a)\\1", "t"]
    steady = masked(request, patterns)
    assert masked(steady, patterns) == steady
    assert unmasked(steady, request, patterns) == request
