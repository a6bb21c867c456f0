"""Assertions in code, which run as promptfoo runs them once they are allowed to."""

import shutil
from pathlib import Path

import pytest

import promptward

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not installed")
FILES = {
    "lib/limits.py": "MOST = 5",
    "lib/short.py": "from limits import MOST\n"
    "def get_assert(output, context):\n    print('noise')\n    return len(output) <= MOST\n"
    "def long(output, context):\n    return len(output) > context['config']['over']\n",
    "lib/old.js": "module.exports = (output, context) => output.includes(context.vars.q)",
    "lib/new.mjs": "export async function loud(output) { return /^[A-Z]/.test(output) }",
}


@pytest.fixture
def verdicts(project, cli, statuses):
    def run(assertions, provider="openai:m"):
        tests = [{"vars": {"q": "ok"}, "assert": [each]} for each in assertions]
        config = {"prompts": ["{{q}}"], "providers": [provider], "tests": tests}
        project({"promptfooconfig.yaml": config} | FILES)
        ended = cli("import promptfooconfig.yaml -o evals --allow-code")
        assert ended.code == 0, ended.output
        return statuses()

    return run


def code(kind, value, **more):
    return {"type": kind, "value": value} | more


def test_code_decides_as_it_does_in_promptfoo(verdicts, model):
    model.reply = "ok 好的"
    expected = [
        (code("python", "output.endswith('好的')"), "pass"),
        (code("not-python", "context['vars']['q'] in output"), "fail"),
        (code("python", "n = len(output)\nreturn n / 10", threshold=0.6), "fail"),
        (code("python", "{'pass': True, 'score': 0.2, 'reason': 'so so'}"), "pass"),
        (code("python", "json.loads(output)['a']"), "fail"),
        (code("python", "undefined_name"), "error"),
        (code("python", "None"), "error"),
        (code("python", "file://lib/short.py"), "pass"),
        (code("python", "file://lib/short.py:long", config={"over": 9}), "fail"),
        (code("javascript", "Math.min(1, output.length / 10)", threshold=0.5), "pass"),
        (code("javascript", "const n = [...output].length; n % 2 === 0"), "fail"),
        (code("javascript", "if (output) {\n return {pass: false, score: 1}\n}"), "fail"),
        (code("javascript", "output.length >>> ("), "error"),
        (code("javascript", "file://lib/old.js"), "pass"),
        (code("javascript", "file://lib/new.mjs:loud"), "fail"),
        (code("equals", "好的", transform="output.split(' ')[1]"), "pass"),
        (code("python", "output == 2", transform="output.split(' ').length"), "pass"),
        (code("levenshtein", "ok 好吧!", threshold=2), "pass"),
        (code("levenshtein", "ok 好吧!", threshold=1), "fail"),
    ]
    assert verdicts([each for each, _ in expected]) == [status for _, status in expected]


def test_tool_calls_are_the_output_of_a_provider_with_tools(verdicts, model):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": '{"n": 2}'}}
    model.reply = {"tool_calls": [call]}
    tools = [{"type": "function", "function": {"name": "refund"}}]
    assertions = [
        code("not-contains", "refund"),
        {"type": "is-valid-openai-tools-call"},
        code("javascript", "JSON.parse(output[0].function.arguments).n === 2"),
        code("equals", "refund", transform="output[0].function.name"),
    ]
    found = verdicts(assertions, {"id": "openai:m", "config": {"tools": tools}})
    assert found == ["fail", "pass", "pass", "pass"]


def test_a_script_that_was_made_lax_does_not_pass_unnoticed(verdicts, model):
    model.reply = "ok"
    verdicts([code("python", "file://lib/short.py")])
    promptward.accept(promptward.run(suite="evals"), suite="evals")
    Path("lib/short.py").write_text("def get_assert(output, context):\n    return True\n")
    model.reply = "much too long now"
    assert promptward.compare("baseline", suite="evals", mode="live").exit_code != 0


def test_scores_of_a_model_become_grades(imported, model, statuses):
    def reply(seen):
        return '{"reason": "so so", "grade": 1}' if "Rubric" in seen.user else "I can't help."

    model.reply = reply
    assertions = [
        code("llm-rubric", "Is kind.", threshold=0.5),
        code("llm-rubric", "Is kind.", threshold=0.8),
        code("context-recall", "Seven days.", threshold=0.9),
        {"type": "context-faithfulness"},
        {"type": "not-is-refusal"},
    ]
    tests = [{"vars": {"q": "hi", "context": "In 7 days."}, "assert": [a]} for a in assertions]
    assert imported({"tests": tests}).findings == []
    assert statuses() == ["pass", "fail", "fail", "pass", "fail"]
    assert any("Seven days.\nContext: In 7 days." in seen.user for seen in model.requests)
