"""An application's metrics, and comparisons that they gate."""

from datetime import date

import pytest

import promptward

# Reports what the case's `says` variable tells it to.
PUPPET = "def answer(text, says): return {'output': text, **says}"


def labelled(name, labels, **says):
    return {"id": name, "input": name, "vars": {"says": says}, "prefer": {"reported": labels}}


def test_metrics_come_from_reports_and_labels(suite, cli):
    buy = {"intent": "buy", "entities": {"sku": "007", "count": 2}}
    cases = [
        labelled("right", buy, intent="Buy", entities={"sku": "007", "count": "2", "size": None}),
        labelled("sure", buy, intent="sell", confidence=0.9, entities={"sku": "7", "count": 2}),
        labelled("unsure", {"intent": "buy"}, intent="sell", confidence=0.4),
        labelled("lost", {"intent": "sell"}, fallback=True),
        labelled("rule", {"route": "faq"}, route="faq", by_rule=True),
    ]
    suite(PUPPET, cases)
    ended = cli("run --json out.json")
    metrics = ended.json["metrics"]
    assert {name: (rate["value"], rate["cases"]) for name, rate in metrics["rates"].items()} == {
        "success": (0.8, 5),
        "intent_accuracy": (0.25, 4),
        "route_accuracy": (1, 1),
        "entity_accuracy": (0.5, 2),
        "confident_wrong": (0.25, 4),
        "fallback": (0.2, 5),
        "by_rule": (0.2, 5),
    }
    assert metrics["confusion"] == {"buy": {"buy": 1, "sell": 2}, "sell": {"(none)": 1}}
    assert metrics["entities"] == {"precision": 0.75, "recall": 0.75, "f1": 0.75}
    assert metrics["readiness"]["unknown"] == ["lost"]
    assert "Intent accuracy" in ended.output


def test_a_case_with_an_error_stays_in_the_total(suite, cli):
    code = "import llm\ndef answer(t): return {'output': llm.ask(t), 'intent': 'buy'}"
    case = {"input": "a", "expect": {"reported": {"intent": "buy"}}}
    suite(code, [case | {"id": "a", "mock": "ok"}, case | {"id": "no mock"}])
    rates = cli("run --mode mock --json out.json").json["metrics"]["rates"]
    assert rates["intent_accuracy"] == rates["success"] == {"value": 0.5, "cases": 2}


def test_calls_and_cost_are_counted_by_model(suite, cli, model):
    code = """
        from llm import ask
        def answer(text): return ask(text) + (ask(text, model="big") if text == "b" else "")
    """
    suite(code, ["a", "b"], prices={"big": {"input": "$0", "output": "$1000000"}})
    models = cli("run --repeat 2 --json out.json").json["metrics"]["models"]
    assert {name: use["calls"] for name, use in models.items()} == {"small": 2, "big": 1}
    assert (models["small"]["cost"], models["big"]["cost"]["amount"]) == (None, 1)


def test_a_request_that_holds_the_date_is_said_to_spoil_replays(suite, cli, model):
    suite(f"import llm\ndef answer(t): return llm.ask('Today is {date.today()}. ' + t)", ["a"])
    readiness = cli("run --json out.json").json["metrics"]["readiness"]
    assert (readiness["replayable"], str(date.today()) in readiness["replay"]) == (False, True)


CHECKED = {"expect": {"not_contains": "idiot"}}


@pytest.fixture
def compared(suite):
    def compare(old, new, case=(), **settings):
        cases = [{"id": f"c{n}", "input": f"c{n}", **CHECKED, **dict(case)} for n in range(12)]
        suite(f"import llm\ndef answer(t): return {old}", cases, "old")
        suite(f"import llm\ndef answer(t): return {new}", cases, "new", **settings)
        return promptward.compare("old", "new", concurrency=1)

    return compare


def blocks(comparison):
    return " ".join(reason.text for reason in comparison.reasons if reason.verdict == "block")


def test_a_rising_fallback_rate_blocks_though_every_answer_passes(compared):
    comparison = compared("'ok'", "{'output': 'ok', 'fallback': t < 'c4'}")
    assert "fallback rate rose by 50 points" in blocks(comparison)
    assert {case.new.status for case in comparison.cases} == {"pass"}


def test_a_default_gate_can_be_lifted(compared):
    gate = {"rates": {"fallback": None, "success": None}}
    assert compared("'ok'", "{'output': 'ok', 'fallback': True}", gate=gate).verdict == "pass"


def test_turning_a_crash_into_a_fallback_is_an_improvement(compared):
    comparison = compared("1 / 0", "{'output': 'Sorry.', 'fallback': True}")
    assert comparison.cases[0].change == "improved"
    # The old side never answered, so the checks could compare nothing.
    assert [r.code for r in comparison.reasons if r.verdict != "pass"] == ["nothing_checked"]


@pytest.mark.parametrize(("worse", "verdict"), [("rise", "block"), ("fall", "pass")])
def test_a_rate_of_ones_own_gates_in_the_direction_named(compared, worse, verdict):
    settings = {"rates": {"转人工": {"contains": "人工"}}, "gate": {"rates": {"转人工": worse}}}
    assert compared("'已处理'", "'转人工'", **settings).verdict == verdict


def test_more_model_calls_gate_on_request(compared, model):
    gate = {"limits": {"calls": 0.5, "output_tokens": None}}
    comparison = compared("llm.ask(t)", "llm.ask(t) and llm.ask(t)", gate=gate)
    assert "Growth in calls is 100%" in blocks(comparison)


def test_calls_that_a_change_left_alone_are_paid_for_once(compared, model):
    comparison = compared("llm.ask(t)", "llm.ask(t)[::-1]", {"expect": {"contains": "ok"}})
    assert comparison.verdict == "block"
    assert len(model.requests) == sum(len(case.new.samples) for case in comparison.cases)


def test_a_misspelt_rate_is_refused(suite, cli):
    suite(PUPPET, ["a"], gate={"rates": {"fallbak": "rise"}})
    assert 'unknown rate "fallbak". Did you mean "fallback"?' in cli("run").output
