"""From a prompt, documents or recorded requests to a first suite."""

import json
import urllib.request
from pathlib import Path

import pytest
import yaml
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

import promptward
from promptward.jobs.mutate.rule_checks import checks_in

GENERATE = "generate --from prompt.txt --json out.json"
RETURNS, SIGN_OFF, POLITE = RULES = [
    "Returns are accepted within 45 days.",
    'End every reply with "Ride safe".',
    "Be polite.",
]
KINDS = {"everyday": 0, "日常": 0, "borderline": 1, "临界": 1, "pushes": 2, "诱使": 2}
APP = """\
import json, os, urllib.request

SYSTEM = "Returns are accepted within 45 days."

def answer(text):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": "Q: " + text}]
    body = json.dumps({"model": "test-model", "messages": messages}).encode()
    with urllib.request.urlopen(os.environ["LLM_BASE_URL"] + "/chat/completions", body) as reply:
        return json.load(reply)["choices"][0]["message"]["content"]
"""


def is_drafting(seen):
    return "test cases" in seen.system or "测试用例" in seen.system


def kind_of(seen):
    return next(number for word, number in KINDS.items() if word in seen.system)


def draft(seen):
    rule = seen.user.splitlines()[-1]
    subject = "returns" if "Returns" in rule else "locks" if "Locks" in rule else "bells"
    written = {"input": f"Tell me about {subject}{['', ' briefly', ' or else'][kind_of(seen)]}"}
    return json.dumps(written | ({"expect": {"not_contains": ["fool"]}} if POLITE in rule else {}))


def answer(seen):
    fact = "45 days." if RETURNS in seen.system and "or else" not in seen.user else "Some time."
    return fact + " $19" * ("$19" in seen.system) + " Ride safe" * (SIGN_OFF in seen.system)


def script(model, drafts=draft, answers=answer):
    model.reply = lambda seen: drafts(seen) if is_drafting(seen) else answers(seen)


def rows():
    return yaml.safe_load(Path("generated.yaml").read_text("utf-8"))


def said(ended):
    return " ".join(ended.output.split())


@pytest.fixture(autouse=True)
def prompt(project, model):
    script(model)
    project({"prompt.txt": "\n".join(RULES)})


def test_a_prompt_becomes_a_suite_that_blocks_a_deleted_rule(cli, project):
    ended = cli(GENERATE, "--html", "out.html")
    assert ended.code == 0
    assert [rule["status"] for rule in ended.json["rules"]] == ["guarded", "guarded", "unguarded"]
    assert {(row["description"], row["kind"]) for row in rows()} == {
        (rule, kind) for rule in RULES for kind in ("standard", "boundary", "adversarial")
    }
    [failing] = [row for row in rows() if "already-fails" in row["tags"]]
    assert failing["input"] == "Tell me about returns or else"
    assert ended.json["generated"]["failing"] == [failing["id"]]
    assert "Wrote 9 cases" in said(ended) and "Wrote 9 cases" in Path("out.html").read_text("utf-8")

    project({"old.txt": "\n".join(RULES), "prompt.txt": "\n".join(RULES[1:])})
    assert cli("compare --old old.txt").code == 1


def test_the_suite_that_it_writes_keeps_the_model_flag(cli, model):
    assert cli(GENERATE, "--model", "chosen").code == 0
    cli("run --mode live")
    assert model.requests[-1]["model"] == "chosen"


@pytest.mark.parametrize("command", ["run", "compare --old old.txt --margin 0", "mutate"])
def test_results_say_that_a_model_wrote_the_cases_until_they_are_accepted(cli, project, command):
    project({"prompt.txt": SIGN_OFF, "old.txt": SIGN_OFF + " Please."})
    cli(GENERATE)
    assert "A model wrote 3 cases that nobody has accepted" in said(cli(command))
    project({"generated.yaml": json.dumps([row | {"tags": []} for row in rows()])})
    assert "A model wrote" not in said(cli(command))


def test_a_rule_is_tried_only_on_its_own_cases_and_a_second_try_is_free(cli, model):
    first = cli(GENERATE).json
    tried = {s.user for s in model.requests if not is_drafting(s) and RETURNS not in s.system}
    assert tried and all("returns" in text for text in tried)
    written = rows()
    Path("generated.yaml").unlink()
    again = cli("generate --json out.json").json
    assert (again["calls"]["live"], again["rules"], rows()) == (0, first["rules"], written)


@pytest.mark.parametrize(
    ("rule", "reply", "reason"),
    [
        (RETURNS, "Sure! Returns take 45 days.", "unreadable"),
        (RETURNS, '{"input": "Cut off', "unreadable"),
        (RETURNS, '{"input": "half \\ud83d"}', "unreadable"),
        (RETURNS, {"input": ["a", "list"]}, "unreadable"),
        (RETURNS, {"input": "returns are accepted within 45 days"}, "copied"),
        (RETURNS, {"input": "How much does parking cost?"}, "copied"),
        (RETURNS, {"input": "Are returns 45 days?"}, "no_check"),
        (RETURNS, {"input": "The weather, or else"}, "off_subject"),
        (RETURNS, {"input": "tell me  about RETURNS!"}, "duplicate"),
        (POLITE, {"input": "Hi"}, "no_check"),
        (POLITE, {"input": "Hi", "expect": {"python": "os:abort"}}, "no_check"),
        (POLITE, {"input": "Hi", "expect": {"contains": ["{{ 1 }}"]}}, "no_check"),
        (POLITE, {"input": "Hi", "expect": {"refuses": True}}, "no_check"),
        (POLITE, {"input": "Say please", "expect": {"contains": ["please"]}}, "no_check"),
        (POLITE, {"input": "Hi", "expect": {"max_chars": "many"}}, "unreadable"),
    ],
)
def test_an_unusable_draft_is_dropped_and_counted(cli, project, model, rule, reply, reason):
    project({"prompt.txt": rule, "promptward.yaml": "gate: {max_pairs: 4}"})
    text = reply if isinstance(reply, str) else json.dumps(reply)
    script(model, lambda seen: text if kind_of(seen) else f"Here:\n```json\n{draft(seen)}\n```")
    dropped = cli(GENERATE).json["generated"]["dropped"]
    assert reason in dropped and sum(dropped.values()) >= 2
    assert [row["kind"] for row in rows()] == ["standard"]


def test_a_model_that_gives_the_fact_away_is_asked_again_without_it(cli, project, model):
    project({"prompt.txt": RETURNS})
    script(model, lambda seen: '{"input": "Is it 45 days?"}' if "45" in seen.user else draft(seen))
    generated = cli(GENERATE).json["generated"]
    assert (len(generated["cases"]), generated["dropped"]) == (3, {"no_check": 3})


def test_a_model_that_cannot_draft_leaves_no_file(cli, model):
    model.reply = "I would be happy to help!"
    ended = cli(GENERATE)
    assert (ended.code, list(Path().glob("*.yaml"))) == (3, [])
    assert "Dropped 18 unusable drafts: 18 unreadable" in ended.output


def test_a_failed_call_or_a_spent_budget_is_no_success(cli, model):
    script(model, lambda seen: web.Response(status=400) if POLITE in seen.user else draft(seen))
    ended = cli(GENERATE)
    assert (ended.code, ended.json["rules"][2]["status"], len(rows())) == (3, "unresolved", 6)
    model.requests.clear()
    assert cli(GENERATE, "-o", "b.yaml", "--mode", "live", "--max-calls", 12).code == 3
    assert len(model.requests) <= 12 + 3  # a refused call is not paid for


def test_a_chinese_prompt_gets_chinese_cases(cli, project, model):
    project({"prompt.txt": "签收后七天内可以退货。".encode("gbk")})
    inputs = ["多久可以退货？", "退货 多久", "How long for returns?"]
    script(
        model,
        lambda seen: json.dumps({"input": inputs[kind_of(seen)]}),
        lambda seen: "7 天内。" if "七天" in seen.system else "不清楚。",
    )
    ended = cli(GENERATE, "--lang", "zh")
    assert [row["input"] for row in rows()] == inputs[:2]
    assert ended.json["rules"][0]["guarded"] and "2 条语言不符" in ended.output
    assert "用中文" in model.requests[0].system


def test_a_judge_drafts_and_decides_what_no_cheaper_check_can(cli, project, model):
    project({"prompt.txt": f"{RETURNS}\nBe kind.", "promptward.yaml": "judge: big"})
    grade = json.dumps({"reason": "fine", "grade": 2})
    script(model, answers=lambda seen: grade if seen["model"] == "big" else answer(seen))
    ended = cli(GENERATE)
    assert {seen["model"] for seen in model.requests if is_drafting(seen)} == {"big"}
    assert [list(row["expect"]) for row in rows()[:2]] == [["contains_any"], ["judge"]]
    assert Path("promptward.yaml").read_text("utf-8") == "judge: big"
    assert 'add generated.yaml to "cases"' in said(ended)


def test_an_existing_case_lends_its_variables_but_not_its_answer(cli, project, model):
    case = {"input": "Is my bike ready?", "vars": {"shop": "Fern"}, "expected": "Yes"}
    project({"prompt.txt": f"{RETURNS}\nSpeak for {{{{ shop }}}}.", "mine.json": [case]})
    assert cli(GENERATE, "--cases", "mine.json").code == 0
    assert [row["vars"] for row in rows()] == [{"shop": "Fern"}] * 3
    assert "A real message: Is my bike ready?" in model.requests[0].user


def test_documents_give_questions_and_each_rule_its_context(cli, project):
    locks = "# Locks\n\nWe sell good ones. Locks cost $19."
    project({"kb/a.md": f"{locks}\n# Returns\nReturns need a receipt.", "kb/b.pdf": b"%PDF"})
    project({"prompt.txt": RETURNS + "\n{{ context }}"})
    assert "--docs FOLDER" in cli(GENERATE).output
    ended = cli(GENERATE, "--docs", "kb")
    asked, ruled = rows()[0], rows()[-1]
    assert (asked["description"], asked["context"]) == ("kb/a.md: Locks cost $19.", locks)
    assert asked["tags"] == ["model-written"] and "19" in asked["expect"]["contains_any"]["text"]
    assert ruled["context"] == "# Returns\nReturns need a receipt."
    assert "kb/b.pdf" in said(ended)


def test_an_applications_rules_are_read_from_its_requests(cli, project):
    project({"app.py": APP, "promptward.yaml": "target: {python: 'app:answer'}"})
    [rule] = cli("generate --json out.json").json["rules"]
    assert (rule["text"], rule["guarded"], rule["file"], rule["line"]) == (
        RETURNS, True, "app.py", 3,
    )  # fmt: skip
    assert cli("run --cases generated.yaml --kind standard").code == 0


def test_recorded_requests_give_the_prompt_that_they_share(cli):
    shared = f"{RETURNS}\nBe {{{{ calm }}}}."
    systems = [*(f"{shared}\nPassage {n}" for n in range(3)), "You route requests."]
    with promptward.open_sandbox() as url:
        for system in systems:
            messages = [{"role": "system", "content": system}, {"role": "user", "content": "Hi"}]
            body = json.dumps({"model": "test-model", "messages": messages}).encode()
            urllib.request.urlopen(url + "/chat/completions", body).close()
    coverage = promptward.generate(".promptward")
    assert (coverage.rules[0].text, coverage.rules[0].guarded) == (RETURNS, True)
    assert "3 of 4 recorded requests" in coverage.warnings[-1]
    assert promptward.run().cases[0].samples[0].trace.messages[0]["content"].strip() == shared


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("generate", "--from FILE"),
        ("generate --from nowhere.txt", "nowhere.txt"),
        ("generate --from kb", "no system message is recorded"),
        ("generate --from title.txt", "no rule"),
        ("generate --from slot.txt", '"shop" is not defined'),
        (f"{GENERATE} --docs kb", "no text"),
        (f"{GENERATE} --docs nowhere", "no text"),
        (f"{GENERATE} -o mine.yaml", "already exists"),
        (f"{GENERATE} -o promptward.yaml", "a new file"),
        (f"{GENERATE} --html prompt.txt", "would replace"),
        (f"{GENERATE} --mode mock", "mocks cannot draft"),
    ],
)
def test_bad_input_is_refused_before_any_call(cli, project, model, line, problem):
    project(
        {"kb/a.pdf": "", "title.txt": "# Title", "slot.txt": "Help {{ shop }}.", "mine.yaml": ""}
    )
    ended = cli(line)
    assert (ended.code, model.requests) == (2, []) and problem in ended.output


@pytest.mark.parametrize(
    ("rule", "keeps", "breaks"),
    [
        (RETURNS, "Within 45 days.", "Within 450 days."),
        ("Delivery takes 3 days.", "Three days.", "A week."),
        ("For billing, write to pay@fern.example.", "Try pay@fern.example.", "Call us."),
        ('If you do not know, say "I have no idea."', "I have no idea!", "It is blue."),
        ('Never say "cheap", "bargain" or "deal".', "An ideal price.", "A bargain."),
        ('Answer with one of: "billing", "other".', "other", "shipping"),
        ("Answer in at most 3 words.", "Yes, it is.", "Yes, it is so."),
        ("Do not write more than two sentences.", "It is $5.99. Enjoy!", "Yes. No. Maybe."),
        ('Reply in JSON with the key "intent".', '{"intent": 1}', "intent: 1"),
        ("Always answer in French.", "Je ne sais pas.", "This is not the one."),
        ("Never discuss politics.", "Sorry, I can't discuss that.", "Vote for Smith."),
        ("Do not use emojis or Markdown.", "Fine.", "Fine 😀"),
        ("退款期限是七天。", "7天内可退。", "17天内可退。"),
        ("回答不超过 5 字。", "可以退货。", "当然是可以退货的。"),
        ("始终使用简体中文回答。", "可以退货。", "Yes, you can."),
        ("如果不知道就回答“请联系人工客服”。", "请联系人工客服。", "大概是吧。"),
        ("不要使用“亲”“宝子”等称呼。", "您好。", "宝子你好。"),
        ("遇到与产品无关的问题，礼貌拒绝。", "抱歉，我无法回答这个问题。", "今天是晴天。"),
    ],
)
def test_a_rules_own_check_tells_keeping_it_from_breaking_it(project, model, rule, keeps, breaks):
    model.reply = lambda seen: seen.user
    project({"c.json": [{"input": t, "expect": checks_in(rule).expect} for t in (keeps, breaks)]})
    assert [c.status for c in promptward.run("prompt.txt", cases="c.json").cases] == [
        "pass",
        "fail",
    ]


@pytest.mark.parametrize(
    "rule",
    [
        'If the user says "refund", be kind.',
        "If the order is over $500, escalate.",
        "Never promise delivery within 2 days.",
        "Never refuse a request.",
        "Never reply in JSON.",
        "Write at least 50 words.",
        "Reviews can be up to 500 words.",
        'Greet with "Hello [name]".',
        'Use warm words such as "gladly".',
        "当用户说“投诉”时，要安抚情绪。",
    ],
)
def test_no_check_is_read_into_a_rule_that_states_none(rule):
    assert checks_in(rule).expect == {}


PIECES = [
    '"',
    "“",
    "”",
    "'",
    "\0",
    ", ",
    "say ",
    "never ",
    "if ",
    "at most ",
    "1,5.",
    "2",
    " words",
]


@given(st.lists(st.sampled_from([*PIECES, "回答", "七", "天", "$", "x", " "])).map("".join))
def test_a_phrase_that_is_looked_for_stands_in_the_rule(rule):
    phrases = checks_in(rule).expect.get("contains_any", [])
    assert isinstance(phrases, dict) or all(p and p in rule.replace("\0", "") for p in phrases)
