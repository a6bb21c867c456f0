"""Case files that other tools wrote are read as they are, and a wrong answer fails each."""

import json
import shutil
from pathlib import Path

import pytest

import promptward
from promptward.locale import Words

FILES = Path(__file__).parent / "files"
RIGHT = {
    "warranty?": "Good news: the warranty lasts 24 months from the day of delivery.",
    "Who delivers?": "Parcels come with **Elm Post**.",
    "3+1": "3 + 1 = 4",
    "Viet Nam": "It is Ho Chi Minh City.",
    "kettle": "Positive.",
    "首都": "中国的首都是北京。",
    "order 12": '```json\n{"order": 12, "intent": "refund"}\n```',
    "退货": "您好，签收后7天内都可以申请退货。",
}


def answer_rightly(seen):
    return next(reply for cue, reply in RIGHT.items() if cue in seen["messages"][-1]["content"])


def sent(model):
    """Each request as pairs of role and text, in a fixed order."""
    return sorted([(m["role"], m["content"]) for m in seen["messages"]] for seen in model.requests)


@pytest.mark.parametrize("name", sorted(path.name for path in FILES.iterdir()))
def test_a_right_answer_passes_and_a_wrong_one_fails(name, project, cli, model):
    shutil.copy(FILES / name, project({"p.md": "Help."}))
    model.reply = answer_rightly
    ended = cli(f"run --prompt p.md --cases {name} --json out.json")
    assert [case["status"] for case in ended.json["cases"]] == ["pass", "pass"], ended.output
    assert "compared with the reference answer" in " ".join(ended.json["warnings"])
    assert "no check reads it" not in " ".join(ended.json["warnings"])
    model.reply = "Bananas are yellow."
    found = promptward.run(cases=name)
    assert [result.status for result in found.cases] == ["fail", "fail"]
    assert all(Words("zh").translate(warning) != warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("name", "messages"),
    [
        ("alpaca.csv", [("user", "Give the sentiment.\n\nLovely kettle!")]),
        ("alpaca.json", [("user", "你好"), ("assistant", "您好"), ("user", "说出中国的首都。")]),
        ("chat.jsonl", [("system", "Reply in JSON."), ("user", "Refund order 12")]),
        ("sharegpt.json", [("user", "Who delivers?")]),
        ("team.csv", [("user", "多久可以退货？")]),
        (
            "ragas.csv",
            [
                (
                    "user",
                    "Warranty: 24 months from delivery.\n\nIt's free.\n\nHow long is the warranty?",
                )
            ],
        ),
    ],
)
def test_the_model_is_sent_the_question_and_not_the_answer(name, messages, project, model):
    shutil.copy(FILES / name, project({}))
    promptward.run(cases=name)
    assert messages in sent(model)


def test_an_ambiguous_input_names_the_candidates_and_the_option(project, cli, model):
    record = {"Customer question": "a", "Rewritten question": "b", "expected": "c"}
    table = f"{','.join(record)}\na,b,c\n"
    nested = {"inputs": {"Customer question": "a", "Rewritten question": "b"}, "outputs": {"x": 1}}
    project({"p.md": "Help.", "c.csv": table, "c.json": [record], "n.json": [nested]})
    for file in ("c.csv", "c.json", "n.json"):
        ended = cli(f"run --prompt p.md --cases {file}")
        said = " ".join(ended.output.split())
        assert ended.code == 2
        assert '"Customer question", "Rewritten question"' in said
        assert "--input-column" in said
        assert cli(f"run --prompt p.md --cases {file} --input-column rewritten_question").code == 1
    assert sent(model) == [[("system", "Help."), ("user", "b")]]


@pytest.mark.parametrize(
    ("usual", "lacking", "flag"),
    [
        ({"question": "Who?", "shop": "Elm"}, {"shop": "Oak"}, ""),
        ({"question": "Who?"}, {"chat_history": [{"role": "user", "content": "Hi"}]}, ""),
        ({"text": "Who?"}, {"shop": "Oak"}, ""),
        ({"text": "Who?", "question": "Eh?"}, {"question": "Eh?"}, "--input-column text"),
    ],
)
def test_a_record_without_the_others_question_is_refused(project, cli, model, usual, lacking, flag):
    records = [{"inputs": each, "outputs": {"answer": "Elm"}} for each in (lacking, usual, usual)]
    project({"p.md": "Help.", "c.jsonl": "\n".join(map(json.dumps, records))})
    ended = cli(f"run --prompt p.md --cases c.jsonl {flag}")
    assert (ended.code, model.requests) == (2, [])
    assert f'c.jsonl:1: this record has no "{next(iter(usual))}"' in ended.output


def test_an_input_column_that_is_not_there_is_refused(project, cli, model):
    project({"p.md": "Help.", "c.csv": "input,expected\na,b\n"})
    ended = cli("run --prompt p.md --cases c.csv --input-column ask")
    assert (ended.code, model.requests) == (2, [])


def test_a_prompt_that_places_the_instruction_or_passages_gets_them_once(project, model):
    shutil.copy(FILES / "alpaca.csv", project({"p.md": "{{ instruction }}"}))
    promptward.run("p.md", cases="alpaca.csv")
    assert [("system", "Give the sentiment."), ("user", "Lovely kettle!")] in sent(model)
    shutil.copy(FILES / "ragas.csv", project({"p.md": "{{ reference_contexts }}"}))
    promptward.run("p.md", cases="ragas.csv")
    assert ("user", "How long is the warranty?") in [request[1] for request in sent(model)]


def test_a_table_with_checks_keeps_its_requests_and_every_table_its_ids(project, model):
    table = 'question,contexts,ground_truth\nWho?,"[""Elm""]",Elm\n'
    project({"p.md": "Help.", "c.csv": table, "s.yaml": "expect: {max_chars: 99}"})
    [before] = promptward.run("p.md", cases="c.csv", suite="s.yaml").cases
    [after] = promptward.run("p.md", cases="c.csv").cases
    assert [request[1][1] for request in sent(model)] == ["Elm\n\nWho?", '["Elm"]\n\nWho?']
    assert [check.name for check in before.case.checks] == ["max_chars"]
    assert before.id == after.id


def test_a_conversation_with_tool_calls_is_skipped_with_its_reason(project, model):
    turns = [("human", "Weather?"), ("function_call", "{}"), ("observation", "hot"), ("gpt", "Hot")]
    talk = {"conversations": [{"from": who, "value": said} for who, said in turns]}
    project({"c.json": [talk, {"input": "hi", "expected": "hello"}]})
    assert "tool calls" in promptward.run(cases="c.json").cases[0].case.skip
    assert len(model.requests) == 1


def test_a_list_for_each_column_and_json_lines_named_json_are_read(project, model):
    lines = "\n".join(json.dumps({"query": q, "answer": "x"}) for q in "ab")
    project({"c.json": {"question": ["a", "b"], "ground_truth": ["x", "y"]}, "l.json": lines})
    for file in ("c.json", "l.json"):
        assert [r.case.input for r in promptward.run(cases=file).cases] == ["a", "b"]


@pytest.mark.parametrize(
    "slip", [{"must_contian": "a"}, {"contains": "a"}, {"expcet": {"equals": "a"}}]
)
def test_a_misplaced_check_beside_a_reference_is_still_refused(slip, project, cli, model):
    project({"c.json": [{"input": "hi", "expected": "a"} | slip]})
    assert cli("run --cases c.json").code == 2


@pytest.mark.parametrize("name", ["sharegpt.json", "chat.jsonl", "ragas.json", "alpaca.json"])
def test_a_finding_leaves_another_tools_file_as_it_was(name, project, model):
    folder = project({"p.md": "Help.", "promptward.yaml": f"prompt: p.md\ncases: {name}\n"})
    shutil.copy(FILES / name, folder)
    promptward.run()
    review = promptward.review_queue(sample=5)
    added = review.add_to_suite(review.items[0], {"not_contains": "sorry"})
    assert added.path.name == "reviewed.yaml"
    assert (folder / name).read_bytes() == (FILES / name).read_bytes()
    assert len(promptward.run().cases) == 3


def test_grown_variants_keep_the_reference(project, model):
    shutil.copy(FILES / "team.csv", project({}))
    grown = promptward.grow(cases="team.csv", methods=["no_punctuation"])
    assert grown.cases[0].checks[0].options["to"] == ["北京"]


@pytest.mark.parametrize(
    "record",
    [
        {"instruction": "Who?", "instances": [{"input": "", "output": "Elm"}]},
        {"instruction": "Who?", "input": "<noinput>", "output": "Elm"},
        {"item": {"question": "Who?", "ground_truth": "Elm"}},
        {"conversation": [{"human": "Who?", "assistant": "Elm"}]},
        {"conversation": [{"input": "Who?", "output": "Elm"}]},
        {
            "contents": [
                {"role": "user", "parts": [{"text": "Who?"}]},
                {"role": " Model", "parts": [{"text": "Elm"}]},
            ]
        },
        {"inputs": {"question": "Who?"}, "reference_outputs": {"answer": "Elm"}},
        {"input": {"question": "Who?"}, "expected_output": {"answer": "Elm"}},
        {"user_input": "Who?", "retrieved_contexts": [], "reference": "Elm", "context_recall": 1},
        {"input": "Who?", "target": "Elm"},
        {"问题": "Who?", "回答": "Elm"},
    ],
)
def test_the_shapes_relatives_ask_and_compare_alike(record, project, model):
    project({"p.md": "Help.", "c.jsonl": json.dumps(record)})
    for model.reply, status in [("Elm", "pass"), ("Oak", "fail")]:
        assert promptward.run("p.md", cases="c.jsonl", mode="live").cases[0].status == status
    assert sent(model)[0] == [("system", "Help."), ("user", "Who?")]


def test_the_scores_in_a_ragas_table_are_not_checks(project, model):
    table = "User Input,Retrieved Contexts,Reference,context_recall\nWho?,['a'],Elm,0.5\n"
    project({"c.csv": table})
    model.reply = "Elm"
    assert promptward.run(cases="c.csv").cases[0].status == "pass"
    assert sent(model) == [[("user", "a\n\nWho?")]]
