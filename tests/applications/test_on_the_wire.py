"""What changed in an application's requests, and which line of its code did it."""

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptward.core.call import Request
from promptward.core.case import Case
from promptward.templates.request_edits import RequestEdits
from promptward.templates.sent import SentPrompt

APP = """\
import json, os, urllib.request
from prompts import SYSTEM

TOOL = {
    "name": "find_order",
    "description": "Look up an order. Use it for every order number.",
    "parameters": {"type": "object", "properties": {"id": {"description": "Digits only"}}},
}

def ask(*messages):
    body = {
        "model": "house-model",
        "temperature": 0.2,
        "messages": [{"role": role, "content": text} for role, text in messages],
        "tools": [{"type": "function", "function": TOOL}],
    }
    url = os.environ["LLM_BASE_URL"] + "/chat/completions"
    with urllib.request.urlopen(url, json.dumps(body).encode()) as reply:
        return json.load(reply)["choices"][0]["message"]["content"]

def answer(text):
    return ask(("system", SYSTEM), ("user", f"A customer asks: {text}\\nAnswer the customer."))
"""
PROMPTS = """\
SHOP = "Acme"
SYSTEM = (
    f"You work for {SHOP}. Be polite.\\n"
    "Refunds are \\"possible\\" "
    'within 30 days.\\n'
    "\\u8bf7\\u52ff\\u7f16\\u9020\\u4ef7\\u683c\\u3002"
)
"""
CASES = [
    {"id": "refund", "input": "Can I get my money back?", "expect": {"contains": "fine"}},
    {"id": "hello", "input": "hi", "expect": {"contains": "fine"}},
]
FILES = {
    "app.py": APP,
    "prompts.py": PROMPTS,
    "cases.json": CASES,
    "promptward.yaml": {
        "target": {"python": "app:answer"},
        "cases": "cases.json",
        "gate": {"margin_calls": 0},
        "concurrency": 1,  # each sample in flight starts a process
    },
}
# The file, the old text and the new; what the model is then sent, and the line that says so.
EDITS = [
    ("prompts.py", "Be polite.", "Be warm and polite.", "warm", 3),
    ("prompts.py", "30 days", "14 days", "14 days", 5),
    ("app.py", "every order number", "urgent orders only", "urgent", 6),
    ("app.py", "0.2", "0.9", "0.9", 13),
    ("app.py", "Answer the customer.", "Answer in one word.", "one word", 22),
]


def commit():
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@b.c commit -qm change"):
        subprocess.run(["git", *words.split()], check=True)


def change(*edits):
    for file, old, new, *_ in edits:
        text = Path(file).read_text("utf-8")
        assert old in text
        Path(file).write_text(text.replace(old, new), "utf-8")


def breaks_refunds(broken):
    def reply(seen):
        sent = json.dumps(seen, ensure_ascii=False)
        return "no" if "money" in sent and broken(sent) else "fine"

    return reply


def said(ended):
    return " ".join(ended.output.split())


@pytest.fixture
def shop(project, model):
    model.reply = "fine"
    project(FILES)
    commit()


@pytest.mark.parametrize("culprit", EDITS, ids=lambda edit: edit[3])
def test_blame_names_the_one_of_five_edits_by_file_and_line(shop, cli, model, culprit):
    file, _, _, sign, line = culprit
    change(*EDITS)
    commit()
    model.reply = breaks_refunds(lambda sent: sign in sent)
    ended = cli("blame --old HEAD~1 --json out.json")
    [found] = ended.json["culprits"]
    assert (found["file"], found["line"], found["cases"]) == (file, line, ["refund"])
    assert sign in found["new_text"] and sign not in found["old_text"]
    assert (ended.code, ended.json["repair"]["verdict"]) == (0, "pass")
    assert "1 of 5 edits broke 1 case" in said(ended) and f"{file}:{line}" in ended.output


def test_blame_on_an_application_replays_and_speaks_chinese(shop, cli, model):
    change(("prompts.py", "\\u8bf7\\u52ff", "\\u53ef\\u4ee5"), EDITS[0])
    model.reply = breaks_refunds(lambda sent: "可以编造" in sent)
    assert cli("blame --old HEAD").code == 0
    model.stop()
    ended = cli("blame --old HEAD --mode replay --lang zh --html out.html")
    assert (ended.code, "prompts.py:6" in ended.output) == (0, True)
    assert "+ 可以编造价格。" in ended.output and "只在请求中被还原" in ended.output


def test_a_removed_rule_is_placed_where_it_stood(shop, cli, model):
    change(("prompts.py", " Be polite.", ""), EDITS[3])
    model.reply = breaks_refunds(lambda sent: "polite" not in sent)
    [found] = cli("blame --old HEAD --json out.json").json["culprits"]
    assert (found["old_text"], found["new_text"]) == ("Be polite.", "")
    assert (found["file"], found["line"]) == ("prompts.py", 3)


def test_text_that_the_source_does_not_hold_has_no_place(shop, cli, model):
    change(("prompts.py", "SYSTEM = (", 'SYSTEM = ".sdnufer esufeR"[::-1] + " " + ('))
    model.reply = breaks_refunds(lambda sent: "Refuse" in sent)
    ended = cli("blame --old HEAD --json out.json")
    [found] = ended.json["culprits"]
    assert (found["new_text"], found["file"], found["line"]) == ("Refuse refunds.", None, None)


@pytest.mark.parametrize("harmless", [[], EDITS[:2]])
def test_a_break_in_the_code_around_the_calls_is_not_on_the_wire(shop, cli, harmless):
    change(("app.py", '["content"]', '["content"][:2]'), *harmless)
    ended = cli("blame --old HEAD --json out.json")
    assert (ended.code, ended.json["culprits"]) == (3, [])
    assert "the cause is not on the wire" in said(ended)


def test_a_further_call_is_not_said_to_be_off_the_wire(shop, cli, model):
    change(("app.py", 'the customer."))', 'the customer.")) and ask(("user", "Greet"))'))
    model.reply = lambda seen: "fine" if seen.system else "no"
    assert "the sides make different calls" in said(cli("blame --old HEAD"))


def test_every_report_shows_what_changed_on_the_wire(shop, cli):
    change(*EDITS, ("app.py", "Digits only", "Any text"), ("app.py", "house-model", "next-model"))
    ended = cli("compare --old HEAD --json out.json --markdown out.md --html out.html")
    changes = ended.json["wire_changes"]
    assert all(each["cases"] == ["refund", "hello"] for each in changes)
    assert [
        (each["part"], each["new_text"]) for each in changes if "param" not in each["part"]
    ] == [
        ("system message", "Be warm and polite."),
        ("system message", 'Refunds are "possible" within 14 days.'),
        ("user template", "Answer in one word."),
        ("tool find_order description", "Look up an order. Use it for urgent orders only."),
        ("model", "next-model"),
        ("setting temperature", "temperature: 0.9"),
    ]
    for report in (ended.output, *(Path(f).read_text("utf-8") for f in ("out.md", "out.html"))):
        assert all(text in report for text in ("Changed on the wire", "urgent", "next-model"))
    assert "工具 find_order 的描述" in cli("compare --old HEAD --lang zh").output


def test_a_cases_own_words_are_no_part_of_a_change(shop, cli):
    assert cli("compare --old HEAD --json out.json").json["wire_changes"] == []
    change(("app.py", "A customer asks:", "Question:"))
    [found] = cli("compare --old HEAD --json out.json").json["wire_changes"]
    assert found["new_text"].startswith("Question: {{ input }}")
    assert found["cases"] == ["refund", "hello"]


def test_blame_tells_a_routers_edit_from_the_route_that_it_takes(project, cli, model):
    router = """
def answer(text):
    route = ask(("system", "Name the desk. Money goes to billing."), ("user", text))
    desk = "You are the billing desk." if route == "billing" else "You are the front desk."
    return ask(("system", desk), ("user", text))
"""
    project(FILES | {"app.py": APP + router})
    commit()
    change(("app.py", "Money goes to billing.", "When in doubt, say front."))

    def reply(seen):
        wanted = "billing" if "money" in seen.user else "front"
        if "Name the desk" in seen.system:
            return wanted if "Money goes" in seen.system else "front"
        return "fine" if wanted in seen.system else "no"

    model.reply = reply
    found = cli("blame --old HEAD --json out.json").json
    assert [(c["new_text"], c["line"]) for c in found["culprits"]] == [
        ("When in doubt, say front.", 25)
    ]
    assert len(found["edits"]) == 1


def test_mutate_removes_each_rule_from_the_requests(shop, cli, model):
    model.reply = breaks_refunds(lambda sent: "30 days" not in sent or "every order" not in sent)
    ended = cli("mutate --json out.json --html out.html")
    rules = [(r["text"], r["status"], r["file"], r["line"]) for r in ended.json["rules"]]
    assert rules == [
        ("You work for Acme.", "unguarded", "prompts.py", 3),
        ("Be polite.", "unguarded", "prompts.py", 3),
        ('Refunds are "possible" within 30 days.', "guarded", "prompts.py", 4),
        ("请勿编造价格。", "unguarded", "prompts.py", 6),
        ("Answer the customer.", "unguarded", "app.py", 22),
        ("Look up an order.", "unguarded", "app.py", 6),
        ("Use it for every order number.", "guarded", "app.py", 6),
    ]
    assert cli("mutate --mode replay --min-coverage 50%").code == 1


def test_mutate_drafts_cases_for_an_application(shop, cli, model):
    def reply(seen):
        if "You write test cases" in seen.system:
            return json.dumps([{"input": "You fool", "expect": {"contains": ["please"]}}])
        return "fine, please" if "polite" in seen.system else "fine"

    model.reply = reply
    rules = cli("mutate --draft drafts.yaml --json out.json").json["rules"]
    assert [rule["text"] for rule in rules if rule["drafted"]] == ["Be polite."]


def test_mutate_points_from_source_code_to_the_target_and_a_dry_run_starts_nothing(
    shop, cli, model
):
    assert '"target" in promptward.yaml' in said(cli("mutate --prompt app.py"))
    assert "was not started" in said(cli("mutate --dry-run"))
    assert not model.requests


def test_a_matrix_replaces_a_hard_coded_model(shop, cli, model):
    model.reply = lambda seen: "fine" if seen["model"] == "a" else "no"
    for mode in ("auto", "replay"):
        cells = cli(f"matrix --model a,b --mode {mode} --json out.json").json["cells"]
        assert [(cell["model"], cell["passed"]) for cell in cells] == [("a", 2), ("b", 0)]
    assert {seen["model"] for seen in model.requests} == {"a", "b"}


def test_a_hard_coded_model_is_tested_against_its_successor(project, cli, model):
    project(FILES | {"promptward.yaml": FILES["promptward.yaml"] | {"model": "house-model"}})
    commit()
    change(("promptward.yaml", "house-model", "successor"), EDITS[0])
    model.reply = breaks_refunds(lambda sent: "successor" in sent)
    ended = cli("compare --old HEAD")
    assert (ended.code, "calls went to successor" in said(ended)) == (1, True)
    found = cli("blame --old HEAD --json out.json").json
    assert [(c["new_text"], c["file"]) for c in found["culprits"]] == [
        ("successor", "promptward.yaml")
    ]
    assert found["repair"]["verdict"] == "pass"


JS = """const shop = 'Acme';
export const system = `You work for ${shop}.
Be polite.` + ' Don\\'t promise ' +
  "a date.";
"""


@pytest.mark.parametrize(
    ("files", "text", "place"),
    [
        ({"a.js": JS}, "Don't promise a date.", ("a.js", 3)),
        ({"a.js": JS.replace("\n", "\r\n")}, "Be polite.", ("a.js", 3)),
        (
            {"a.py": 'x = 1\nP = ("退货须在"\n  f"七天内。")'.encode("gbk")},
            "退货须在七天内。",
            ("a.py", 2),
        ),
        ({"a.js": JS, "README.md": "Be polite.", "tests/a.js": JS}, "Be polite.", ("a.js", 3)),
        ({"a.js": JS, "b.js": JS}, "Be polite.", (None, None)),
        ({"node_modules/a.js": JS}, "Be polite.", (None, None)),
    ],
)
def test_a_text_is_found_however_the_source_spells_it(project, cli, model, files, text, place):
    model.reply = "fine"
    app = APP.replace(
        "from prompts import SYSTEM", "SYSTEM = open('sent.bin', encoding='utf-8').read()"
    )
    project(FILES | files | {"app.py": app, "prompts.py": "", "sent.bin": text})
    rule = cli("mutate --json out.json").json["rules"][0]
    assert (rule["text"], rule["file"], rule["line"]) == (text, *place)


SENTENCES = st.lists(
    st.sampled_from(["Be kind.", "别编造。", "Say {{ input }}.", "Be brief."]),
    min_size=1,
    unique=True,
)


@st.composite
def requests(draw):
    messages = [{"role": "system", "content": " ".join(draw(SENTENCES))}] * draw(st.booleans())
    for example in draw(st.lists(st.sampled_from(["one", "two"]), unique=True)):
        messages += [
            {"role": role, "content": f"{role} {example}"} for role in ("user", "assistant")
        ]
    question = draw(st.sampled_from(["{}", "Q: {}", "{}\nBe quick."])).format("where is it")
    tools = [
        {
            "type": "function",
            "function": {
                "name": name,
                **draw(st.sampled_from([{}, {"description": "d"}, {"strict": True}])),
            },
        }
        for name in draw(st.lists(st.sampled_from("abc"), unique=True))
    ]
    parameters = draw(st.dictionaries(st.sampled_from(["seed", "top_k"]), st.integers(0, 1)))
    request = Request([*messages, {"role": "user", "content": question}], tools, parameters)
    return SentPrompt(draw(st.sampled_from("mn")), request, Case("c", "where is it"), [])


@given(requests(), requests())
def test_reverting_every_edit_gives_the_old_request_and_none_the_new(old, new):
    edits = RequestEdits(old, new)
    assert edits.without(edits.found) == (old.model, old.request)
    assert edits.without([]) == (new.model, new.request)
