import json
from pathlib import Path
from random import Random

import pytest
from aiohttp import web

import promptward
from promptward.core.policy import Policy
from promptward.gate.drift import Shift
from promptward.gate.segments import ReplayedPair, judge

GOOD, BAD = "签收后 7 天内可以退款。", "退款的事请稍后再问。"
SUITE = "prompt: new.md\nexpect: {contains: 7 天}\n"
SHADOW = "shadow log.jsonl --segment-by plan --json out.json"


def traffic(output=GOOD, **sizes):
    return [
        {"input": f"{plan} 用户的第 {n} 个退款问题", "output": output, "metadata": {"plan": plan}}
        for plan, size in sizes.items()
        for n in range(size)
    ]


def alarms(ended):
    return {segment["name"]: segment["alarm"] for segment in ended.json["segments"]}


@pytest.fixture
def shop(project, model):
    project({"promptward.yaml": SUITE, "new.md": "你是客服。"})
    model.reply = lambda seen: BAD if seen.user.startswith("vip") else GOOD
    return model


def test_a_change_that_helps_most_and_hurts_30_of_600_alarms_only_their_segment(cli, log, shop):
    log(traffic(BAD, free=300) + traffic(team=270, vip=30))
    ended = cli(SHADOW)
    assert ended.code == 1
    assert alarms(ended) == {"free": False, "team": False, "vip": True}
    changes = [case["change"] for case in ended.json["cases"]]
    assert [changes.count(c) for c in ("regressed", "improved", "same")] == [30, 300, 270]
    assert 'In the segment "vip", 30 of 30 requests got worse' in ended.output
    assert len(shop.requests) == 600


def test_a_small_segment_is_sampled_whole_and_the_seed_decides_the_rest(cli, log, shop):
    log(traffic(free=2990, FREE=10, vip=12, trial=2))
    ended = cli(SHADOW, "--sample", 40)
    rows = [(s["name"], s["requests"], s["sampled"], s["finding"]) for s in ended.json["segments"]]
    assert rows == [("free", 3000, 26, ""), ("vip", 12, 12, "worse"), ("trial", 2, 2, "too few")]
    again = cli(SHADOW, "--sample", 40, "--mode", "replay")
    assert (again.code, len(shop.requests)) == (1, 40)
    assert cli(SHADOW, "--sample", 40, "--seed", 1).json["calls"]["live"] > 20


def test_other_behaviour_asks_for_a_review_and_only_doubt_costs_a_second_call(cli, log, shop):
    log(traffic(free=30, vip=12))
    shop.reply = lambda seen: (
        "You have 7 天 to get your money back." if "vip" in seen.user else GOOD
    )
    ended = cli(SHADOW)
    assert (ended.code, alarms(ended)) == (4, {"free": False, "vip": True})
    assert "in language (12)" in ended.output
    assert len(shop.requests) == 30 + 2 * 12


def test_differences_under_the_threshold_pass(cli, log, shop, project):
    log(traffic(free=90, vip=10))
    project({"promptward.yaml": "prompt: new.md"})
    assert cli("shadow log.jsonl").code == 4  # nothing is checked
    project({"promptward.yaml": "prompt: new.md\nexpect: {not_contains: 笨}"})
    assert cli("shadow log.jsonl").code == 0
    assert len(promptward.review_queue(sample=0).items) == 10
    project({"promptward.yaml": "prompt: new.md\nexpect: {not_contains: 笨}\ngate: {drift: 0.05}"})
    ended = cli("shadow log.jsonl --json out.json")
    assert (ended.code, alarms(ended)) == (4, {"all": True})


def test_a_model_that_only_varies_raises_no_alarm(cli, log, shop):
    random, answers = Random(3), [GOOD, BAD, "7 天内联系我们即可。", "You have 7 天 for a return."]
    log(record | {"output": random.choice(answers)} for record in traffic(free=40, vip=40))
    shop.reply = lambda seen: random.choice(answers)
    ended = cli(SHADOW, "--concurrency", 1)
    assert ended.code == 0
    assert all(segment["worse"] and segment["different"] for segment in ended.json["segments"])


def test_false_alarms_stay_within_alpha_over_twenty_segments():
    random, alarmed = Random(0), 0

    def pair(number):
        labels, kind = frozenset([random.choice("ab")]), random.randrange(4)
        shift = Shift(["meaning"] * (kind == 2), 0.5)
        return (
            ReplayedPair(str(number), labels)
            if kind == 0
            else (
                ReplayedPair(str(number), rose=labels)
                if kind == 1
                else ReplayedPair(str(number), shift=shift)
            )
        )

    for _ in range(100):
        pairs = {str(s): [pair(100 * s + n) for n in range(30)] for s in range(20)}
        reasons = judge(pairs, dict.fromkeys(pairs, 30), Policy()).reasons
        alarmed += any(reason.verdict != "pass" for reason in reasons)
    assert alarmed <= 0.05 * 100


def test_a_little_harm_to_every_segment_blocks(cli, log, shop):
    log(traffic(a=10, b=10, c=10, d=10))
    shop.reply = lambda seen: BAD if any(f" {n} " in seen.user for n in range(3)) else GOOD
    ended = cli(SHADOW)
    assert (ended.code, any(alarms(ended).values())) == (1, False)
    assert "Over all traffic, 12 of 40" in ended.output


def test_neither_a_gain_in_another_check_nor_an_outage_hides_a_loss(cli, log, shop, project):
    project({"promptward.yaml": SUITE.replace("}", ", max_chars: 10}")})
    log(traffic(vip=10) + [record | {"error": "timeout"} for record in traffic(None, vip=20)])
    shop.reply = lambda seen: BAD if int(seen.user.split()[2]) < 10 else "7 天"
    assert cli(SHADOW).code == 1


def test_a_request_that_is_a_case_is_held_to_that_case(cli, log, shop, project):
    cases = "- {input: vip 怎么退款, expect: {contains: 签收}}"
    project({"promptward.yaml": "prompt: new.md\ncases: c.yaml", "c.yaml": cases})
    log([{"input": "VIP 怎么退款", "output": GOOD}] * 8)
    shop.reply = BAD
    assert cli("shadow log.jsonl").code == 1
    assert len(shop.requests) == 8  # one reply must not count eight times


@pytest.mark.parametrize(
    ("sizes", "more"), [({"free": 20}, ["--max-calls", 10]), ({"free": 3}, [])]
)
def test_a_spent_budget_or_a_tiny_log_is_inconclusive(cli, log, shop, sizes, more):
    log(traffic(**sizes))
    assert cli(SHADOW, *more).code == 3


def test_it_is_stored_and_reported_in_either_language(cli, log, shop, project):
    project({"promptward.yaml": SUITE + "cases: c.yaml", "c.yaml": "- input: 你好"})
    log([*traffic(free=8, vip=8), "{broken", {"input": "没有回答"}])
    result = promptward.shadow("log.jsonl", segment_by="plan")
    assert "log.jsonl: 1 damaged line (not JSON), at line 17." in result.warnings
    assert cli("report --json out.json").json["segments"][1]["alarm"]
    promptward.report("latest", "page.html", lang="zh")
    page = Path("page.html").read_text(encoding="utf-8")
    for text in ("告警：变差", "分组“vip”", "1 行已损坏（不是 JSON），行号 17", "没有记录回答"):
        assert text in page
    assert cli("accept").code == 2


LOOKUP = {"name": "refund", "arguments": {"order": "A7"}, "result": {"refunded": 7}}
CALL = {
    "id": "c",
    "type": "function",
    "function": {"name": "refund", "arguments": '{"order":"A7"}'},
}


def tool_user(seen):
    last = seen["messages"][-1]
    if last["role"] == "user":
        return {"content": None, "tool_calls": [CALL]}
    return GOOD if json.loads(last["content"]) == LOOKUP["result"] else BAD


def test_a_prompt_gets_its_tool_results_from_the_log(cli, log, shop, project):
    project({"new.md": "---\ntools: [{name: refund}]\n---\n你是客服。"})
    whole = [record | {"tool_calls": [LOOKUP]} for record in traffic(vip=8)]
    log(whole + [record | {"tool_calls": ["refund"]} for record in traffic(free=8)])
    shop.reply = tool_user
    ended = cli(SHADOW)
    assert "8 records (a tool's result was not logged), at lines 9-16." in ended.output
    assert (ended.code, len(shop.requests)) == (0, 16)
    assert {case["new"]["output"] for case in ended.json["cases"]} == {GOOD}


AGENT = """
import json, os, pathlib, urllib.request

def answer(input):
    body = {"model": "m", "messages": [{"role": "user", "content": input}]}
    request = urllib.request.Request(
        os.environ["LLM_BASE_URL"] + "/chat/completions",
        json.dumps(body).encode(),
        {"content-type": "application/json"},
    )
    message = json.load(urllib.request.urlopen(request))["choices"][0]["message"]
    if message.get("tool_calls"):
        pathlib.Path("refunded").touch()
    return message["content"] or ""
"""


def test_an_application_never_gets_to_carry_out_a_tool_call(cli, log, shop, project):
    suite = "target: {python: 'agent:answer'}\nexpect: {contains: 7 天}\nconcurrency: 1"
    project({"promptward.yaml": suite, "agent.py": AGENT})
    log(record | {"tool_calls": [LOOKUP]} for record in traffic(vip=8))
    shop.reply = tool_user
    refused = cli(SHADOW)
    assert (refused.code, "--staging" in refused.output, shop.requests) == (2, True, [])
    ended = cli(SHADOW, "--staging")
    assert ended.code == 0, ended.output
    assert {case["new"]["output"] for case in ended.json["cases"]} == {GOOD}
    assert not Path("refunded").exists()


@pytest.fixture
def hook(servers):
    server = servers()
    server.reply = lambda seen: web.json_response({"errcode": 0})
    return server


def test_an_alarm_calls_the_webhook_and_a_pass_does_not(cli, log, shop, hook, monkeypatch):
    monkeypatch.setenv("PROMPTWARD_WEBHOOK", hook.url + "/secret")
    log(traffic(free=8))
    assert (cli(SHADOW).code, hook.requests) == (0, [])
    log(traffic(free=8, vip=8))
    assert cli(SHADOW).code == 1
    [body] = hook.requests
    assert body["verdict"] == "block"
    assert [s["name"] for s in body["segments"] if s["alarm"]] == ["vip"]
    assert "退款问题" not in json.dumps(body, ensure_ascii=False)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("/robot/send?access_token=secret", lambda body: body["text"]["content"]),
        ("/cgi-bin/webhook/send?key=secret", lambda body: body["text"]["content"]),
        ("/open-apis/bot/v2/hook/secret", lambda body: body["content"]["text"]),
    ],
)
def test_chat_bots_get_their_own_shape(cli, log, shop, hook, path, text):
    log(traffic(**{"vip<!channel>": 8}))
    cli(SHADOW, "--webhook", hook.url + path, "--lang", "zh")
    assert "分组“vip&lt;!channel&gt;”" in text(hook.requests[0])


def test_a_failed_webhook_is_a_warning_that_keeps_its_address_secret(cli, log, shop, hook):
    log(traffic(vip=8))
    hook.reply = lambda seen: web.json_response({"errcode": 310000})
    assert "error code 310000" in cli(SHADOW, "--webhook", hook.url).output
    hook.stop()
    ended = cli(SHADOW, "--webhook", hook.url + "/secret")
    assert (ended.code, "The webhook was not told" in ended.output) == (1, True)
    assert "secret" not in ended.output + json.dumps(ended.json)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("--segment-by metadta", 'Did you mean "metadata"?'),
        ("--segment-by input", "more than 200 segments"),
        ("--webhook example", "http or https"),
        ("--prompt needy.md", "shop"),
        ("--sample 0", "sample"),
    ],
)
def test_bad_input_is_refused_before_any_call(cli, log, shop, project, more, message):
    project({"needy.md": "{{ shop }}"})
    log(traffic(free=201))
    ended = cli(f"shadow log.jsonl {more}")
    assert (ended.code, message in ended.output, shop.requests) == (2, True, []), ended.output


def test_a_prompt_takes_its_variables_from_the_record(cli, log, shop, project):
    project({"new.md": "套餐：{{ plan }}"})
    log(traffic(free=8))
    assert cli(SHADOW).code == 0
    assert {seen.system for seen in shop.requests} == {"套餐：free"}


def test_latest_and_accept_mean_the_suites_run_and_never_traffic(cli, log, shop, project):
    project({"promptward.yaml": SUITE + "cases: c.yaml", "c.yaml": "- input: 你好"})
    log(traffic(free=8))
    cli(SHADOW)
    assert "other than by shadow" in cli("compare --old latest").output
    run = cli("run --json out.json").json["id"]
    replayed = cli(SHADOW).json["id"]
    assert f"Accepted run {run}" in cli("accept").output
    assert "replayed traffic" in cli("accept --force", replayed).output
    assert [c["change"] for c in cli("compare --old latest --json out.json").json["cases"]] == [
        "same"
    ]


def test_no_group_of_the_suite_can_be_taken_for_traffic(cli, shop, project):
    groups = "cases: c.yaml\ngroups: {production: {}}"
    project({"promptward.yaml": SUITE + groups, "c.yaml": "- input: 你好"})
    assert "Give yours another name" in cli("run --group production").output


def test_checks_drafted_from_the_same_log_raise_no_false_alarm(cli, log, shop, project):
    """The model refuses every other request at random, then as now."""
    random, answers = Random(1), [GOOD, "抱歉，我无法回答这个问题。"]
    asked = ["".join(chr(random.randrange(0x4E00, 0x6000)) for _ in range(9)) for _ in range(40)]
    log([{"input": text, "output": random.choice(answers)} for text in asked])
    suite = "prompt: new.md\ncases: c*.yaml\nexpect: {not_contains: 笨}"
    project({"promptward.yaml": suite, "c.yaml": "- input: 你好"})
    shop.reply = lambda seen: random.choice(answers)
    assert "Added 40" in cli("import log.jsonl -o c2.yaml").output
    ended = cli("shadow log.jsonl --concurrency 1")
    assert ended.code == 0, ended.output


def test_a_budget_that_runs_out_has_reached_every_segment(cli, log, shop):
    log(traffic(free=40, team=40, vip=40))
    ended = cli(SHADOW, "--max-calls", 36)
    assert (ended.code, alarms(ended)["vip"]) == (1, True)


def test_many_alarms_fit_in_a_chat_bots_message(cli, log, shop, hook):
    log(traffic(**{f"vip{'企业' * 20}{n}": 10 for n in range(10)}))
    ended = cli(SHADOW, "--webhook", hook.url + "/cgi-bin/webhook/send?key=k", "--lang", "zh")
    text = hook.requests[0]["text"]["content"]
    assert 1900 < len(text.encode()) <= 2048
    assert ended.json["id"] in text
