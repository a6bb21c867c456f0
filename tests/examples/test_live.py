"""The whole job against a real model server. Its words are never asserted."""

import pytest

pytestmark = pytest.mark.model

CASES = [
    {"id": "capital", "input": "Tell me about Paris.", "expect": {"min_chars": 12}},
    {"id": "chinese", "input": "请介绍一下苏州。", "expect": {"min_chars": 1}},
]


def prompt(**model):
    settings = ", ".join(f"{key}: {value}" for key, value in model.items())
    return f"---\nmodel: {{{settings}}}\n---\nAnswer in full sentences."


@pytest.fixture(autouse=True)
def suite(project, clean_environment, real_model, monkeypatch):
    monkeypatch.setenv("LLM_BASE_URL", real_model.url)
    monkeypatch.setenv("LLM_MODEL", real_model.name)
    settings = "cases: [cases.json]\ngate: {tolerate: [truncated], margin: 0}"  # few, short calls
    project({"promptward.yaml": settings, "cases.json": CASES})


def forget_endpoint(monkeypatch):
    monkeypatch.delenv("LLM_BASE_URL")
    monkeypatch.delenv("LLM_MODEL")


@pytest.mark.parametrize("stream", [False, True])
def test_a_run_is_paid_for_once_and_replays_without_the_server(project, cli, monkeypatch, stream):
    project({"p.md": prompt(stream=stream, temperature=0, max_tokens=12)})
    live = cli("run --prompt p.md --json out.json")
    assert live.code == 0, live.output
    assert live.json["calls"]["live"] == 2
    answers = {name: case["output"] for name, case in live.cases.items()}

    assert cli("run --prompt p.md --json out.json").json["calls"]["live"] == 0

    forget_endpoint(monkeypatch)
    replay = cli("run --prompt p.md --mode replay --json out.json")
    assert (replay.code, replay.json["calls"]["replayed"]) == (0, 2)
    assert {name: case["output"] for name, case in replay.cases.items()} == answers


def test_a_stream_is_put_together_with_its_usage(project):
    import promptward

    project({"p.md": prompt(stream=True, temperature=0, max_tokens=4)})
    reply = promptward.run("p.md").cases[0].samples[0].trace.reply
    assert (reply.finish, reply.usage.output) == ("length", 4)
    assert len(reply.text) >= 4


def test_cutting_answers_short_is_blocked_live_and_in_replay(project, cli, monkeypatch):
    project(
        {
            "old.md": prompt(temperature=0, max_tokens=12),
            "new.md": prompt(temperature=0, max_tokens=1),
        }
    )
    live = cli("compare --old old.md --new new.md --mode live --json out.json")
    assert (live.code, live.json["verdict"]) == (1, "block"), live.output
    changes = {name: case["change"] for name, case in live.cases.items()}
    assert changes["capital"] == "regressed"
    paid = live.json["calls"]["live"]

    forget_endpoint(monkeypatch)
    replay = cli("compare --old old.md --new new.md --mode replay --json out.json")
    assert (replay.code, replay.json["calls"]["replayed"]) == (1, paid)
    assert {name: case["change"] for name, case in replay.cases.items()} == changes
