"""Prices, caps on spending, and dry runs."""

import asyncio
import random
import subprocess
import sys

import pytest
from aiohttp import web

import promptward
from promptward.core.call import Usage
from promptward.core.model import Model
from promptward.core.money import Money, read_amount
from promptward.providers.prices import Prices

# A thousand tokens are ¥0.001 going in and ¥0.01 coming out.
PRICES = {"test-model": {"input": "¥1", "output": "¥10", "cached": "¥0.1"}}
JUDGE = {"judge": {"name": "judge"}, "case": {"expect": {"judge": "Polite."}}}
VERDICT = '{"reason": "fine", "score": 2}'


def billed(sent=1000, written=900, cached=0, text="ok"):
    """A reply that by default costs ¥0.01."""
    usage = {"prompt_tokens": sent, "completion_tokens": written, "cached_tokens": cached}
    return web.json_response({"choices": [{"message": {"content": text}}], "usage": usage})


@pytest.fixture
def paid(model):
    async def reply(seen):
        await asyncio.sleep(0.002)
        return billed()

    model.reply = reply
    return model


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("¥5", (5, "CNY")),
        ("￥５", (5, "CNY")),
        ("0.5 元", (0.5, "CNY")),
        ("$.5", (0.5, "USD")),
        ("2usd", (2, "USD")),
        ("5e-05", (0.00005, None)),
    ],
)
def test_amounts_are_read_as_people_write_them(text, read):
    assert read_amount(text) == read


@pytest.mark.parametrize("amount", ["-1", "€5", "1,5", "nan", "$5元", "", "5k"])
def test_an_unclear_budget_is_refused(suite, paid, cli, amount):
    suite(prices=PRICES)
    ended = cli("run --budget", amount)
    assert (ended.code, paid.requests) == (2, [])
    assert "is not an amount" in ended.output


@pytest.mark.parametrize("price", [{"input": 1, "output": 2}, {"input": "$1", "output": "¥2"}])
def test_a_price_needs_one_currency(suite, paid, cli, price):
    suite(prices={"test-model": price})
    ended = cli("run")
    assert ended.code == 2
    assert "promptward.yaml:" in ended.output and "one currency" in ended.output


def test_small_amounts_keep_their_digits():
    shown = [str(Money(amount, "USD")) for amount in (0, 0.0000123456, 0.5, 1234.5)]
    assert shown == ["$0", "$0.0000123", "$0.50", "$1,234.50"]


def test_cost_is_reported_by_run_and_case_and_a_replay_is_free(suite, model, cli):
    suite(2, prices=PRICES)
    model.reply = lambda seen: billed(2000, 100, cached=1000)
    live = cli("run --json out.json")
    assert "2 made (4,200 tokens, ¥0.0042)" in live.output
    assert (live.json["calls"]["cost"], live.json["calls"]["currency"]) == (0.0042, "CNY")
    again = cli("run --budget 0 --max-calls 0 --json out.json")
    assert (again.code, again.json["calls"]["cost"], again.cases["q0"]["cost"]) == (0, 0, 0.0021)


def test_an_unknown_cost_is_never_zero(suite, paid, cli):
    suite()
    ended = cli("run --json out.json")
    assert (ended.json["calls"]["cost"], ended.cases["q0"]["cost"]) == (None, None)


def test_the_table_prices_a_vendors_own_endpoint_only():
    def cost(url, prices=Prices({})):  # noqa: B008
        return prices.cost(Model("gpt-4o-mini-2024-07-18", base_url=url), Usage(10**6, 10**6))

    assert cost("https://api.openai.com/v1") == Money(0.75, "USD")
    assert cost("https://api.openai.com/v1", Prices({}, 7, "CNY")) == Money(5.25, "CNY")
    assert cost("https://gateway.invalid/v1") is None


def test_the_table_is_not_loaded_for_a_local_model(suite, paid):
    suite()
    script = "import promptward, sys; promptward.run(); sys.exit('genai_prices' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("concurrency", [1, 32])
def test_a_budget_caps_the_whole_run_and_keeps_its_results(suite, paid, cli, concurrency):
    suite(40, prices=PRICES)
    ended = cli(f"run --budget 0.05 --concurrency {concurrency} --json out.json")
    assert (ended.code, len(paid.requests), ended.json["calls"]["cost"]) == (3, 5, 0.05)
    assert [case["status"] for case in ended.cases.values()].count("pass") == 5
    assert "the budget of ¥0.05 is used up" in ended.output
    assert cli("run --json out.json").json["calls"]["live"] == 35


@pytest.mark.parametrize("seed", range(5))
def test_with_max_tokens_a_budget_holds_whatever_the_replies_lengths(suite, model, seed):
    dice = random.Random(seed)

    async def reply(seen):
        await asyncio.sleep(dice.random() / 200)
        return billed(1000, dice.choice([1, 1, 900]))

    suite(60, prices=PRICES, model={"max_tokens": 900}, budget="¥0.08", concurrency=16)
    model.reply = reply
    assert 0.07 < promptward.run().calls.cost <= 0.08


def test_a_roomy_budget_leaves_calls_concurrent(suite, model):
    arrived = asyncio.Barrier(4)

    async def reply(seen):
        if len(model.requests) > 1:
            await arrived.wait()
        return billed()

    suite(5, prices=PRICES, model={"timeout": 5, "retries": 0})
    model.reply = reply
    assert promptward.run(budget=1).exit_code == 0


def test_replies_without_usage_still_draw_on_the_budget(suite, model):
    suite(20, prices=PRICES)
    model.reply = lambda seen: web.json_response(
        {"choices": [{"message": {"content": "好" * 900}}]}
    )
    assert promptward.run(budget="¥0.05").calls.live == 5


def test_max_calls_is_exact_under_concurrency_and_the_flag_beats_the_suite(suite, paid, cli):
    suite(40, max_calls=3, concurrency=32)
    assert (cli("run").code, len(paid.requests)) == (3, 3)
    assert (cli("run --max-calls 37").code, len(paid.requests)) == (0, 40)


def test_a_comparison_out_of_money_is_inconclusive(suite, paid, cli, project):
    suite(10, prices=PRICES)
    project({"old.md": "Hint."})  # as long as the new one, so that each call is estimated alike
    ended = cli("compare --old old.md --budget ¥0.1 --json out.json")
    assert (ended.code, ended.json["verdict"], len(paid.requests)) == (3, "inconclusive", 10)


def test_the_judges_calls_count(suite, model):
    def reply(seen):
        return billed(40, 10, text=VERDICT) if seen["model"] == "judge" else billed(60, 40)

    suite(prices=PRICES | {"judge": PRICES["test-model"]}, **JUDGE)
    model.reply = reply
    assert promptward.run(mode="live", max_calls=1).exit_code == 3
    live, cached = promptward.run(mode="live"), promptward.run(budget=0)
    assert (live.calls.tokens, live.calls.cost, live.cases[0].cost.amount) == (150, 0.0006, 0.00046)
    assert (cached.calls.tokens, cached.calls.cost, cached.exit_code) == (0, 0, 0)


@pytest.mark.parametrize(
    ("settings", "budget", "said"),
    [
        ({}, "5", 'no price is known for "test-model"'),
        ({"prices": PRICES} | JUDGE, "5", 'no price is known for "judge"'),
        ({"prices": PRICES}, "$5", "yuan_per_dollar"),
    ],
)
def test_a_budget_that_cannot_be_kept_is_refused_before_any_call(
    suite, paid, cli, settings, budget, said
):
    suite(**settings)
    ended = cli("run --budget", budget)
    assert (ended.code, paid.requests) == (2, [])
    assert said in ended.output


def test_a_budget_in_the_other_currency_uses_the_suites_rate(suite, paid):
    suite(10, prices=PRICES, yuan_per_dollar=5)
    calls = promptward.run(budget="$0.006").calls
    assert (calls.live, calls.cost, calls.currency) == (3, 0.006, "USD")


@pytest.mark.parametrize(
    ("limit", "prices", "status"),
    [
        ("¥0.01", PRICES, "pass"),
        (0.009, PRICES, "fail"),
        ("$1", PRICES, "error"),
        (1, {}, "skip"),
    ],
)
def test_max_cost_gives_one_answer_live_and_replayed(suite, paid, limit, prices, status):
    suite(prices=prices, case={"expect": {"max_cost": limit}})
    assert [promptward.run(mode=m).cases[0].status for m in ("live", "replay")] == [status] * 2


@pytest.mark.parametrize(("limit", "verdict"), [(None, "pass"), ("50%", "block")])
def test_cost_creep_is_reported_and_gates_on_request(suite, model, cli, project, limit, verdict):
    suite(20, prices=PRICES, gate={"limits": {"cost": limit}})
    project({"old.md": "Old."})
    model.reply = lambda seen: billed(1000 if seen.system == "Old." else 11_000)
    ended = cli("compare --old old.md --json out.json")
    [cost] = [growth for growth in ended.json["growth"] if growth["name"] == "cost"]
    assert [cost[key] for key in ("low", "ratio", "high")] == pytest.approx([2, 2, 2])
    assert (ended.json["verdict"], "¥0.01 → ¥0.02" in ended.output) == (verdict, True)


@pytest.mark.parametrize(
    "command",
    [
        "run --repeat 2",
        "compare --old old.md --margin 0",
        "compare --old old.md --margin 0 --mode live",
    ],
)
def test_a_dry_run_counts_the_calls_that_are_then_made(suite, model, cli, project, command):
    model.reply = lambda seen: VERDICT if seen["model"] == "judge" else "ok"
    suite(3, prices=PRICES)
    cli("run")
    folder = suite(6, prices=PRICES)
    project({"old.md": "Old."})
    files = set(folder.rglob("*"))
    ended = cli(f"{command} --dry-run --json out.json")
    guessed = ended.json["calls"]
    assert (ended.code, len(model.requests)) == (0, 3)
    assert set(folder.rglob("*")) - files == {folder / "out.json"}
    assert f"{guessed['live']} calls to make" in ended.output and "about ¥0.0" in ended.output
    made = cli(f"{command} --json out.json").json["calls"]
    assert (guessed["live"], guessed["replayed"]) == (made["live"], made["replayed"])


def test_a_dry_run_counts_the_judge_and_says_what_it_cannot_price(suite, model):
    suite(4, prices=PRICES, max_calls=5, **JUDGE)
    found = promptward.estimate()
    assert (found.calls.live, found.calls.cost, model.requests) == (8, None, [])
    assert 'no price is known for "judge"' in found.notes[0]
    assert "more than the cap of 5 calls" in found.notes[-1]


def test_an_http_application_is_capped_by_calls_and_left_alone_by_a_dry_run(project, model, cli):
    model.reply = lambda seen: web.json_response({"answer": "ok"})
    cases = [{"id": n, "input": n, "expect": {"equals": "ok"}} for n in "abcd"]
    target = {"http": {"url": model.url, "output": "$.answer"}}
    project({"c.json": cases, "promptward.yaml": {"target": target, "cases": "c.json"}})
    assert "was not started" in cli("run --dry-run").output
    assert "cannot see what this application spends" in cli("run --budget 1").output
    assert model.requests == []
    assert (cli("run --max-calls 3").code, len(model.requests)) == (3, 3)
