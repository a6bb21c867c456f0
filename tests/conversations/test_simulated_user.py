"""A model plays the user."""

import pytest

import promptward

USER = {"goal": "退掉订单 A1001", "persona": "没耐心"}
CASE = {"id": "a", "simulated_user": USER, "expect": {"contains": "已退款"}}
DESK = """
TURNS = {}
def answer(text, session):
    TURNS[session] = TURNS.get(session, 0) + 1
    return f"第 {TURNS[session]} 轮已退款" if "A1001" in text else "订单号是？"
"""


def reply(seen):
    if seen["model"] == "judge":
        return "2"
    if seen["model"] == "actor":
        return (
            "[DONE]"
            if "已退款" in seen.user
            else 'User: "A1001"\nAssistant: "好的"\n[DONE]'
            if "订单号" in seen.user
            else "我要退货"
        )
    return "已退款" if "A1001" in seen.user and "Refund" in seen.system else "订单号是？"


@pytest.fixture
def write(project, model):
    model.reply = reply

    def write(case=CASE, **settings):
        settings = {"prompt": "p.md", "cases": "c.json", "simulator": "actor"} | settings
        settings = {key: value for key, value in settings.items() if value}
        project({"p.md": "Refund.", "bad.md": "Stall.", "app.py": DESK, "c.json": [case]})
        project({"promptward.yaml": settings})

    return write


def asked(model, name):
    return [seen for seen in model.requests if seen["model"] == name]


def test_the_user_talks_until_done_and_is_replayed(write, model):
    write()
    run = promptward.run()
    [sample] = run.cases[0].samples
    talk = [message["content"] for message in sample.trace.messages[1:]]
    assert (run.exit_code, talk) == (0, ["我要退货", "订单号是？", "A1001", "已退款"])
    assert (len(sample.trace.calls), run.calls.live) == (2, 5)
    last = asked(model, "actor")[-1]
    assert all(text in last.user for text in [*USER.values(), *talk]) and "Refund" not in str(last)
    model.stop()
    assert promptward.prune(keep=1, delete=True).recordings == []
    assert promptward.run(mode="replay").cases[0].samples[0].trace.messages == sample.trace.messages


def test_a_version_that_never_gets_there_is_blocked_live_and_in_a_replay(write):
    write(CASE | {"simulated_user": USER | {"max_turns": 3}})
    for mode in ("auto", "replay"):
        assert promptward.compare("p.md", "bad.md", mode=mode).verdict == "block"


@pytest.mark.parametrize(
    ("turns", "must", "failed"), [(1, False, []), (1, True, ["turn_limit"]), (2, True, [])]
)
def test_the_turn_limit_ends_the_talk_and_may_fail_it(write, turns, must, failed):
    write({"simulated_user": USER | {"max_turns": turns, "must_finish": must}})
    [sample] = promptward.run().cases[0].samples
    assert (len(sample.trace.turns), [c.name for c in sample.failed_checks]) == (turns, failed)


def test_keywords_are_sought_in_every_answer(write):
    write(CASE | {"expect": {"contains": ["订单号", "已退款"], "not_contains": "订单号"}})
    [sample] = promptward.run().cases[0].samples
    assert [check.status for check in sample.checks] == ["pass", "fail"]


def test_an_input_opens_and_the_judge_sees_the_last_question(write, model):
    write(CASE | {"input": "在吗", "expect": {"judge": "Confirms the refund."}}, judge="judge")
    assert promptward.run().exit_code == 0
    assert model.requests[0].user == "在吗"
    assert 'Question: "A1001"' in asked(model, "judge")[0].user


def test_an_application_keeps_its_session_and_frees_its_worker(write):
    write(prompt=None, target={"python": {"function": "app:answer", "calls_model": False}})
    run = promptward.run(repeat=3, concurrency=1)
    assert [sample.trace.output for sample in run.cases[0].samples] == ["第 2 轮已退款"] * 3


def test_the_suites_model_plays_the_user_by_default_and_a_table_gives_the_goal(project, model):
    project({"p.md": "Refund.", "c.csv": "模拟用户,必须包含\n退掉订单,ok\n"})
    model.reply = lambda seen: "[DONE]" if "Assistant:" in seen.user else "ok"
    run = promptward.run("p.md", cases="c.csv")
    assert (run.exit_code, run.warnings, len(asked(model, "test-model"))) == (0, [], 3)


@pytest.mark.parametrize("said", ["", "[DONE]", {"content": "我要", "finish_reason": "length"}])
def test_a_user_who_says_nothing_whole_is_an_error_and_no_pass(write, model, cli, said):
    write()
    model.reply = said
    ended = cli("run")
    assert ended.code == 3 and "simulated user" in ended.output


def test_mocks_cannot_play_the_user(write, cli):
    write(CASE | {"input": "hi", "mock": "已退款"})
    assert cli("run --mode mock").code == 3


@pytest.mark.parametrize(
    "more",
    [
        {"turns": ["a"]},
        {"simulated_user": {"goal": " "}},
        {"simulated_user": USER | {"max_turns": 0}},
    ],
)
def test_a_mistake_is_refused_with_its_line(write, cli, more):
    write(CASE | more)
    ended = cli("run")
    assert ended.code == 2 and "c.json:" in ended.output
