"""LangSmith's runs.

langsmith 0.18 and langchain-core 1.9 sent the fixture's runs to a mock of the service, for a mock
model, and `list_runs` read them back. The mock added `status` and `feedback_stats`. What described
the machine is cut: `runtime`, `serialized`, `events`, the environment and tracebacks.
"""

import csv
import io
import json
import re
from pathlib import Path
from random import Random

import pytest

FIXTURE = Path(__file__).parents[1] / "fixtures" / "logs" / "langsmith.jsonl"
RUNS = [json.loads(line) for line in FIXTURE.read_text("utf-8").splitlines()]
SERVED = {
    "怎么退货？": "七天内可以退货。",
    "Where is order A7?": "Order A7 has shipped.",
    "Why was I charged twice?": "Mock answer.",
    "Please cancel my plan": "",
    "Do you ship to Canada?": "Mock answer.",
    "When are you open?": "Nine to five.",
    "Is there a student discount?": "Mock answer.",
    "Do you sell gift cards?": "Yes, gift cards.",
}
ORDER = {"get_order": [{"args": {"id": "A7"}, "result": '{"state": "shipped"}'}]}


def served(rows):
    return {k: row["description"].partition("Served: ")[2].strip('"') for k, row in rows.items()}


def table(write):
    text = io.StringIO()
    writer = csv.DictWriter(text, RUNS[0])
    writer.writeheader()
    for run in RUNS:
        writer.writerow({k: write(v) if isinstance(v, dict) else v for k, v in run.items()})
    return text.getvalue()


def tree(parent=None):
    return [r | {"child_runs": tree(r["id"])} for r in RUNS if r["parent_run_id"] == parent]


EXPORTS = {
    "runs.jsonl": lambda: FIXTURE.read_text("utf-8"),
    "shuffled.json": lambda: json.dumps(Random(0).sample(RUNS, len(RUNS)), indent=2),
    "page.json": lambda: json.dumps({"runs": RUNS, "cursors": {"next": None}}),
    "nested.json": lambda: json.dumps(tree()),
    "runs.csv": lambda: table(json.dumps),
    "pandas.csv": lambda: table(repr),
    "titled.csv": lambda: re.sub(
        ".*", lambda m: m[0].replace("_", " ").title(), table(repr), count=1
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_the_runs_of_a_trace_are_one_request(imported, project, name):
    project({name: EXPORTS[name]()})
    rows = imported(name)
    assert (imported.ended.json["requests"], imported.ended.json["omitted"]) == (8, [])
    assert served(rows) == SERVED
    assert rows["怎么退货？"]["context"] == "签收后七天内可退货。"
    agent = rows["Where is order A7?"]
    assert agent["history"] == [{"user": "Hi"}, {"assistant": "Hello!"}]
    assert (agent["tool_results"], agent["prefer"]["tools"]) == (ORDER, ["get_order"])
    failed = {asked for asked, row in rows.items() if "failure" in row["tags"]}
    assert failed == {"Please cancel my plan", "Why was I charged twice?"}


def test_roots_alone_are_enough(imported, log):
    log(run for run in RUNS if not run["parent_run_id"])
    rows = imported("log.jsonl")
    assert served(rows) == SERVED
    assert rows["Where is order A7?"]["tool_results"] == ORDER


def test_model_calls_alone_give_each_traces_last(imported, log):
    log(run for run in RUNS if run["run_type"] == "llm")
    rows = imported("log.jsonl")
    assert imported.ended.json["requests"] == 8
    assert rows["Where is order A7?"]["tool_results"] == ORDER
    assert "Question: 怎么退货？" in rows


def test_metadata_selects_traces_and_arguments_are_variables(imported, project):
    project({"promptward.yaml": "prompt: p.md", "p.md": "You work at {{ shop }}."})
    rows = imported(FIXTURE, "--only", "plan=vip")
    assert set(rows) == {"怎么退货？", "Why was I charged twice?", "Please cancel my plan"}
    assert rows["Why was I charged twice?"]["vars"] == {"shop": "north"}


def run(number, kind, inputs, outputs, **more):
    place = {"id": f"r{number}", "trace_id": "r0", "start_time": number, "name": f"step{number}"}
    return place | {"run_type": kind, "inputs": inputs, "outputs": outputs} | more


def call(number, asked, said, **more):
    inputs = {"messages": [{"role": "user", "content": asked}]}
    return run(number, "llm", inputs, {"role": "assistant", "content": said}, **more)


def test_only_picks_one_prompts_call_out_of_a_trace(imported, log):
    log([run(0, "chain", {"q": "hi"}, {"a": "yo"}), call(1, "Sort: hi", "x"), call(2, "hi", "yo")])
    assert served(imported("log.jsonl", "--only", "name=step1")) == {"Sort: hi": "x"}


def test_a_retry_that_worked_and_low_toxicity_are_no_failures(imported, log):
    root = run(0, "chain", {"q": "hi"}, {"a": "yo"}, feedback_stats={"toxicity": {"avg": 0}})
    log([root, call(1, "hi", None, error="429"), call(2, "hi", "yo")])
    assert "failure" not in imported("log.jsonl")["hi"]["tags"]


@pytest.mark.parametrize(("score", "failed"), [("0", True), (-1, True), (1, False), (None, False)])
def test_a_users_low_score_is_a_failure(imported, log, score, failed):
    log([call(1, "hi", "yo", feedback_stats={"User Score": {"n": 1, "avg": score}})])
    assert ("failure" in imported("log.jsonl")["hi"]["tags"]) is failed


def test_field_names_the_roots_input_and_tool_runs_are_kept(imported, log):
    root = run(0, "chain", {"who": "u1", "said": "hi"}, {"output": "yo"})
    log([root, run(1, "tool", {"id": 7}, {"output": "done"}), call(2, "Q: hi", "yo")])
    row = imported("log.jsonl", "--field", "input=inputs.said")["hi"]
    assert row["tool_results"] == {"step1": [{"args": {"id": 7}, "result": "done"}]}


def test_hidden_and_damaged_runs_are_reported(imported, log):
    hidden = run(0, "chain", {}, {}, id="h", trace_id="h")
    log([hidden, run(1, "llm", "{'messages': [", {}), call(2, "hi", "yo")])
    assert set(imported("log.jsonl")) == {"hi"}
    omitted = imported.ended.json["omitted"]
    assert [(o["lines"], o["damaged"]) for o in omitted] == [([2], True), ([1], False)]


def test_a_search_by_itself_is_no_request(imported, log):
    log([run(0, "retriever", {"query": "refunds"}, {}, id="s", trace_id="s"), call(1, "hi", "yo")])
    assert set(imported("log.jsonl")) == {"hi"}
    assert "not a chat call" in imported.ended.output


def test_parquet_is_refused_with_what_to_do(cli, project):
    project({"runs.parquet": "PAR1"})
    ended = cli("import runs.parquet")
    assert (ended.code, "JSONL" in ended.output) == (2, True)


def test_shadow_replays_a_trace_with_the_system_prompt_under_test(cli, project, model):
    project({"p.md": "Help."})
    ended = cli("shadow --prompt p.md --segment-by plan --json out.json", FIXTURE)
    sizes = {segment["name"]: segment["requests"] for segment in ended.json["segments"]}
    assert sizes.items() >= {"vip": 3, "free": 1, "(none)": 4}.items()
    assert "Why was I charged twice?" in str(model.requests)
    assert "Classify" not in str(model.requests)
