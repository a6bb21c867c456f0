import json

import promptfoo_forms as forms
import pytest
from hypothesis import given
from hypothesis import strategies as st

import promptward
from promptward.integrations.promptfoo.conditions import checks
from promptward.integrations.promptfoo.javascript import asserted
from promptward.integrations.promptfoo.ledger import Unconvertible
from promptward.integrations.promptfoo.subjects import Operand

RECORDED = json.loads(forms.VERDICTS.read_text(encoding="utf-8"))


def one(*assertions, **more):
    return {"tests": [{"vars": {"q": "hi"}, "assert": list(assertions)} | more]}


def js(code):
    return {"type": "javascript", "value": code}


def has(text, **more):
    return {"type": "contains", "value": text} | more


@pytest.mark.parametrize("group", ["text", "json"])
def test_every_form_passes_the_replies_that_promptfoo_passed(imported, model, statuses, group):
    model.reply = forms.reply
    assert imported(forms.config(group)).findings == []
    found = statuses()
    assert set(found) == {"pass", "fail"}
    assert forms.rows(group, [status == "pass" for status in found]) == RECORDED[group]


def test_what_cannot_convert_is_listed_and_never_passes(imported, model, project):
    unconverted = [
        js("require('fs').writeFileSync('ran', '') || true"),
        js("output.length"),
        js("output.match(/ok/)"),
        js("output.length < 5 || output.includes('a')"),
        js("const ok = true;\noutput.includes('ok')"),
        js("0 < output.length < 5"),
        js("(" * 3000 + "output.includes('ok')" + ")" * 3000),
        js("file://check.js"),
        {"type": "python", "value": "open('ran', 'w') and True"},
        {"type": "regex", "value": "(?i)ok"},
        {"type": "regex", "value": "(ok"},
        {"type": "is-json", "value": {"type": "thing"}},
        {"type": "contians", "value": "ok"},
        has("ok", transform="output.split(' ')[0]"),
        has("{{ missing }}"),
    ]
    result = imported({"tests": [{"assert": [has("ok"), each]} for each in unconverted]})
    assert (result.exit_code, len(result.findings)) == (1, len(unconverted))
    lost = [found for found in result.findings if found.code == "not-converted"]
    assert result.assertions - result.converted == len(lost) == 7
    run = promptward.run(suite="evals")
    assert (run.exit_code, {case.status for case in run.cases}) == (4, {"skip"})
    assert all([c.status for c in case.samples[0].checks] == ["pass", "skip"] for case in run.cases)
    assert not (project({}) / "ran").exists()


def test_a_skipped_check_does_not_hide_a_failure(imported, statuses):
    imported(one(has("absent"), {"type": "rouge-n", "value": "x"}))
    assert statuses() == ["fail"]


@pytest.mark.parametrize(("threshold", "status"), [(1, "fail"), (0.8, "fail"), (0.75, "skip")])
def test_a_threshold_converts_only_if_it_needs_every_assertion(
    imported, statuses, threshold, status
):
    imported(one(has("ok", weight=3), has("absent"), threshold=threshold))
    assert statuses() == [status]


def test_limits_keep_their_units(imported, project):
    imported(one({"type": "latency", "threshold": 1500}, {"type": "cost", "threshold": 0.00001}))
    text = (project({}) / "evals/cases/tests.yaml").read_text()
    assert "max_latency: 1.5\n" in text
    assert "max_cost: $0.00001\n" in text


def test_a_rubric_goes_to_the_grader_that_the_config_names(imported, model, servers, statuses):
    tested = servers()
    model.reply = '{"reason": "no", "grade": 0}'
    rubric = {"type": "llm-rubric", "value": "Answers {{q}}", "provider": "openai:grader"}
    provider = {"id": "openai:m", "config": {"apiBaseUrl": tested.url}}
    imported(one(rubric) | {"providers": [provider]})
    assert statuses() == ["fail"]
    [seen] = model.requests
    assert (seen["model"], "Rubric: Answers hi" in seen.user) == ("grader", True)


def test_a_reply_asked_for_with_a_schema_is_read_as_parsed(imported, model, statuses):
    model.reply = '{"answer": 4}'
    shape = {"type": "json_schema", "json_schema": {"name": "a", "schema": {"type": "object"}}}
    tests = [{"assert": [js(f"output.answer === {n}")]} for n in (4, 5)]
    imported(
        {"providers": [{"id": "openai:m", "config": {"response_format": shape}}], "tests": tests}
    )
    assert statuses() == ["pass", "fail"]


PIECES = "output JSON.parse(output) .length .a [0] .trim() .includes('a') === < ! && || ( ) 1 'a' null typeof , ; /a/ .test x=> [ ] ? :"  # noqa: E501


@given(st.lists(st.lists(st.sampled_from(PIECES.split()), max_size=7), max_size=30))
def test_any_javascript_converts_or_is_refused(programs):
    for pieces in programs:
        try:
            assert checks(asserted(" ".join(pieces), Operand(), {}, None).true)
        except Unconvertible as error:
            assert str(error)
