"""A dry run's range holds what the job then really spends."""

import json
import random
import shutil
from pathlib import Path

import pytest

import promptward

PRICES = {"test-model": {"input": "¥2", "output": "¥8"}}
COMPARE = "compare --old old.md"
RULES = "Be brief.\nGive the days for refunds.\nNever swear.\n"
APP = """
import json, os, urllib.request

def ask(text):
    body = json.dumps({"model": "test-model", "messages": [{"role": "user", "content": text}]})
    url = os.environ["OPENAI_BASE_URL"].rstrip("/") + "/chat/completions"
    request = urllib.request.Request(url, body.encode(), {"content-type": "application/json"})
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]

def answer(input):
    ask("plan " + input)
    return ask(input)
"""


@pytest.fixture
def suite(project, model):
    """Cases that pass at `rate`. The first fails under a prompt without the rule on refunds."""

    def write(count=12, rate=1.0, seed=0, new=RULES + "Be kind.\n", **settings):
        dice = random.Random(seed)

        def reply(seen):
            broken = seen.user == "q0" and seen.system and "refunds" not in seen.system
            return "no, not at all" if broken or dice.random() >= rate else "ok, in seven days"

        model.reply = reply
        cases = [
            {"id": f"c{n}", "input": f"q{n}", "expect": {"contains": "ok"}} for n in range(count)
        ]
        settings = settings or {"prompt": "new.md"}
        settings |= {"cases": "cases.json", "prices": PRICES, "concurrency": 1}
        project({"promptward.yaml": settings, "cases.json": cases, "old.md": RULES, "new.md": new})

    return write


@pytest.fixture
def inside(cli, model):
    """Estimates a command, runs it, and holds what it spent to the range. Returns the range."""

    def check(command):
        before, files = len(model.requests), set(Path().rglob("*"))
        ended = cli(f"{command} --dry-run --json out.json")
        assert (ended.code, len(model.requests)) == (0, before), ended.output
        assert set(Path().rglob("*")) - files <= {Path("out.json")}
        low, high = ended.json["likely"]["low"], ended.json["likely"]["high"]
        spent = cli(f"{command} --json out.json").json["calls"]
        assert low["calls"] <= len(model.requests) - before <= high["calls"], ended.output
        for figure in ("tokens", "cost"):
            if high[figure] is not None:
                assert low[figure] <= spent[figure] <= high[figure], ended.output
        return low, high

    return check


@pytest.mark.parametrize(("rate", "seed"), [(1.0, 0), (0.95, 1), (0.8, 2)])
@pytest.mark.parametrize("known", [False, True])
def test_a_comparison_falls_inside_its_range(suite, inside, rate, seed, known):
    suite(rate=rate, seed=seed)
    if known:
        promptward.run("old.md", repeat=4)
    low, high = inside(COMPARE)
    assert low["calls"] > 0 and high["cost"] > low["cost"] > 0
    assert inside(COMPARE)[1] == {"calls": 0, "tokens": 0, "cost": 0}  # now it is all recorded


def test_known_steadiness_narrows_the_range_and_the_assumption_is_said(suite, cli):
    suite(30)
    blind = promptward.estimate(old="old.md")
    assert any("Nothing is known of how flaky" in note for note in blind.notes)
    promptward.run("old.md", repeat=5)
    informed = promptward.estimate(old="old.md")
    assert informed.likely.high.calls < blind.likely.high.calls / 2
    assert informed.likely.high.cost < blind.likely.high.cost / 10
    shutil.rmtree(".promptward/runs")  # as in a fresh clone
    assert promptward.estimate(old="old.md").likely.high.calls == informed.likely.high.calls
    assert "30 条用例以往的 150 个样本" in cli(f"{COMPARE} --dry-run --lang zh").output


@pytest.mark.parametrize(
    "command",
    [
        "run --repeat 2",
        COMPARE,
        f"{COMPARE} --repeat 3",
        "compare --old baseline",
        "compare --old baseline --mode live",
        "stages --old old.md",
        "blame --old old.md",
        "mutate --prompt old.md",
    ],
)
def test_each_job_falls_inside_its_range(suite, inside, command):
    suite(new="Be brief!\nNever swear.\nBe kind.\n")
    if "baseline" in command:
        promptward.accept(promptward.run("old.md"))
    assert inside(command)[0]["calls"] > 0


def test_shadow_falls_inside_its_range(suite, project, inside):
    suite()
    rows = [{"input": f"question {n}", "output": "抱歉，我无法回答。"} for n in range(10)]
    project({"log.jsonl": "".join(json.dumps(row) + "\n" for row in rows)})
    low, high = inside("shadow log.jsonl")
    assert (low["calls"], high["calls"]) == (10, 20)


def test_an_application_is_estimated_from_runs_or_recordings_and_never_as_free(
    suite, project, inside, cli
):
    suite(4, target={"python": "app:answer"})
    project({"app.py": APP})
    printed = cli("run --dry-run").output
    assert "4 to 20 calls, at an unknown cost" in printed and " 0 calls" not in printed
    assert inside("run")[1]["cost"] is None
    assert "a sample took 2.0 calls" in cli("run --dry-run").output
    for command in ("run --mode live", "run --repeat 2", "compare --old latest --mode live"):
        assert inside(command)[1]["cost"] > 0
    assert inside("blame --old latest --mode live")[1]["cost"] > 0
    assert "The high end is for 20 of them" in cli("mutate --dry-run").output
    shutil.rmtree(".promptward/runs")
    low, high = inside("run --mode live")
    assert 0 < low["cost"] < high["cost"]
