import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec import structs

import promptward
from promptward import InputError
from promptward.engine.options import open_suite
from promptward.store.runs import Runs

SEVEN = {"contains": ["七天"]}


def item_of(case, **options):
    queue = promptward.review_queue(sample=99, **options)
    return queue, next(item for item in queue.items if item.case.id == case)


def add(case, expect, **options):
    promptward.run("new.md", **options)
    queue, item = item_of(case)
    return queue.add_to_suite(item, expect)


def test_a_check_joins_its_case_and_fails_the_answer(shop):
    before = Path("cases.yaml").read_text("utf-8")
    added = add("fee", {"not_contains": ["八元"]})
    assert (added.what, added.case) == ("check", "fee")
    assert Path("cases.yaml").read_text("utf-8") == before + "    not_contains: [八元]\n"
    assert promptward.run(id="fee").cases[0].status == "fail"


LAYOUTS = [
    ("c.yaml", "- id: a  # one\n  input: 😀问\n«  expect:\n    contains: [七天]\n»\n# end\n"),
    ("c.yaml", "- id: a\n  input: |\n    问\n«  expect:\n    contains: [七天]\n»- input: b\n"),
    ("c.yaml", "- id: a\n  input: 问«\n  expect:\n    contains: [七天]\n»"),
    ("c.yaml", '- id: a\n  input: 问\n  expect:\n    contains: [x«, "七天"»] # why\n'),
    ("c.yaml", '- id: a\n  input: 问\n  expect:\n    contains: «[»012«, "七天"]» # why\n'),
    ("c.yaml", '- id: a\n  input: 问\n  expect:\n    contains:\n    - x # why\n«    - "七天"\n»'),
    ("c.yaml", "- id: a\n  input: 问\n  expect:\n    - json: true\n«    - contains: [七天]\n»"),
    ("c.yaml", '- {id: a, input: 问«, "expect": {"contains": ["七天"]}»}\n'),
    ("c.yml", "cases:\n  - input: b\n---\nname: a\nquestion: 问\n«expect:\n  contains: [七天]\n»"),
    ("c.json", '// ours\n[\n\t{\n\t\t"id": "a", // x\n\t\t"input": "\\ud83d\\ude00 //"«,\n'
               '\t\t"expect": {"contains": ["七天"]}»\n\t}\n]'),
    ("c.jsonl", '{"input": "问"}\n\n{"id":"a","input":"q","expect":{«"contains": ["七天"]»}}\n'),
]  # fmt: skip


@pytest.mark.parametrize(("name", "marked"), LAYOUTS)
@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig")])
def test_only_the_check_is_added_to_the_file(project, model, name, marked, newline, encoding):
    pieces = marked.replace("\n", newline).replace("»", "«").split("«")
    project({"new.md": "Help.", name: "".join(pieces[::2]).encode(encoding)})
    assert add("a", SEVEN, cases=name).what == "check"
    assert Path(name).read_bytes() == "".join(pieces).encode(encoding)


def test_a_gbk_file_stays_gbk(shop, project):
    before = Path("cases.yaml").read_text("utf-8")
    project({"cases.yaml": before.encode("gbk")})
    add("refund", SEVEN)
    assert Path("cases.yaml").read_text("gbk") == before.replace("[退款]", '[退款, "七天"]')


@pytest.mark.parametrize("case", ["a", "b"])
def test_checks_that_cases_share_are_left_alone(shop, project, case):
    text = "- {id: a, input: x, expect: &s {max_chars: 9}}\n- {id: b, input: y, expect: *s}\n"
    project({"cases.yaml": text})
    assert add(case, SEVEN).case == f"{case}~review"
    assert Path("cases.yaml").read_text("utf-8").startswith(text)
    assert [result.status for result in promptward.run().cases] == ["pass", "pass", "fail"]


def test_a_spreadsheet_is_not_rewritten_and_the_suite_gains_a_file(shop, project):
    table = "id,问题,shop\nfee,运费多少,云杉\n"
    project({"c.csv": table, "promptward.yaml": "prompt: new.md\ncases: c.csv  # ours\n"})
    assert add("fee", SEVEN).listed
    assert Path("c.csv").read_text("utf-8") == table
    assert 'cases: [c.csv, "reviewed.yaml"]  # ours' in Path("promptward.yaml").read_text()
    assert add("fee", {"max_chars": 99}).what == "check"
    [_, kept] = promptward.run().cases
    assert (kept.id, kept.status, kept.case.vars) == ("fee~review", "fail", {"shop": "云杉"})
    assert len(kept.case.checks) == 2


def test_a_case_made_from_a_review_keeps_its_mock_reply_and_its_bar(project):
    table = "id,input,mock,min_grade\nfee,运费多少,运费 {{ 4 + 4 }} 元,2\n"
    project({"new.md": "Help.", "c.csv": table, "promptward.yaml": "prompt: new.md\ncases: c.csv"})
    assert add("fee", SEVEN, mode="mock").case == "fee~review"
    first, made = promptward.run(mode="mock").cases
    assert (made.status, made.output, made.case.min_grade) == ("fail", first.output, 2)


def test_a_new_check_is_tried_on_the_answer_that_it_came_from(shop, project, model):
    project({"promptward.yaml": "prompt: new.md\ncases: [cases.yaml]\njudge: {name: j}"})
    caught = add("fee", {"not_contains": ["八元"]}).tried
    assert caught.status == "fail" and "八元" in caught.reason
    queue, item = item_of("fee")
    model.requests.clear()
    assert queue.add_to_suite(item, {"max_chars": 99}).tried.status == "pass"
    assert queue.add_to_suite(item, {"judge": "Is polite"}).tried.status == "skip"
    assert model.requests == []


def test_with_no_suite_file_the_new_file_is_said_to_be_unlisted(project, model):
    project({"new.md": "Help.", "c.csv": "id,input\na,hi\n"})
    assert not add("a", SEVEN, cases="c.csv").listed


def test_a_named_prompts_case_is_found_in_its_own_file(shop, project):
    project({"promptward.yaml": "prompts:\n  faq: {prompt: new.md, cases: [cases.yaml]}\n"})
    promptward.run()
    queue, item = item_of("faq/fee")
    assert queue.add_to_suite(item, SEVEN).case == "fee"
    assert promptward.run(id="faq/fee").cases[0].status == "fail"


TRAFFIC = {
    "id": "log-7",
    "history": [{"role": "user", "content": "你好"}, {"role": "assistant", "content": "您好"}],
    "turns": ["订单 007 呢", {"input": "怎么退款", "context": "no: 1.10"}],
    "vars": {"level": "012", "n": 3},
    "tool_results": {"find": {"status": "sent"}},
    "expect": {"max_chars": 99},
}


@pytest.mark.parametrize("name", ["cases.yaml", "cases.json", "cases.jsonl"])
def test_a_case_from_traffic_joins_the_suite_with_its_review(shop, project, name):
    log, first = json.dumps(TRAFFIC), '{"id": "a", "input": "a"}'
    project({"log.jsonl": log, "promptward.yaml": f"prompt: new.md\ncases: {name}"})
    project({"cases.json": f"[{first}]", "cases.jsonl": first})
    run = promptward.run(cases="log.jsonl")
    Runs(Path(".promptward")).save(structs.replace(run, group="production"))
    queue, item = item_of("log-7")
    queue.grade(item, 0, reason="no deadline")
    assert queue.add_to_suite(item).path == Path(name)
    [kept] = promptward.run(id="log-7").cases
    assert (kept.status, kept.case.review, kept.case.checks) == ("fail", True, item.case.checks)
    assert Path("log.jsonl").read_text() == log


@pytest.mark.parametrize(
    ("expect", "problem"),
    [
        (None, "Give a check"),
        ({"contains": ["退款"]}, "has this check already"),
        ({"contians": ["x"]}, 'Did you mean "contains"'),
        ({"max_chars": "many"}, "max_chars"),
        ({"judge": "Polite"}, "judge"),
    ],
)
def test_a_check_that_would_not_load_changes_nothing(shop, expect, problem):
    before = Path("cases.yaml").read_bytes()
    with pytest.raises(InputError, match=problem):
        add("refund", expect)
    assert Path("cases.yaml").read_bytes() == before


def test_any_text_stays_text(shop):
    promptward.run()
    (queue, item), before = item_of("fee"), Path("cases.yaml").read_bytes()
    pieces = [
        "{{ x }}",
        "{%",
        "{#",
        "{",
        "\n",
        "\u2028",
        ": ",
        " #",
        "'",
        '"',
        "\\",
        "no",
        "012",
        "😀",
    ]

    @settings(suppress_health_check=list(HealthCheck))
    @given(st.lists(st.sampled_from(pieces), min_size=1, max_size=5).map("".join), st.booleans())
    def check(text, wanted):
        Path("cases.yaml").write_bytes(before)
        name = "contains" if wanted else "not_contains"
        if text.strip():
            assert queue.add_to_suite(item, {name: [text]}).what == "check"
            assert open_suite(None).cases()[-1].checks[-1].options["text"][-1] == text

    check()
    assert not list(Path().glob("._*"))
