"""How often the side-by-side judge picks the answer that people picked.

    python benchmarks/judge.py DATA/judge/pairs.jsonl URL [--model NAME] [--count 20]

Each line of the file has `input`, `answer_1`, `answer_2` and `better` (1 or 2). The `--count`
shortest pairs are taken. The same model judges in both orders, in one order, and with the
`judge` check on each answer alone. `--schema` holds replies to the JSON that is asked for, which
a very small model needs.
"""

import argparse
import asyncio
import json
import sys
from pathlib import Path
from typing import Any
from urllib.request import Request as HttpRequest
from urllib.request import urlopen

from promptward.checks.base import Context
from promptward.checks.judge import Judge
from promptward.checks.side_by_side import ask_winner, question
from promptward.core.call import Call, Draw, Reply, Request
from promptward.core.case import Case
from promptward.core.errors import SampleError
from promptward.core.judge_audit import Proportion
from promptward.core.model import Model
from promptward.core.pairwise import JudgedPair, Winner
from promptward.core.sample import Trace

CRITERION = "Which answer does what the input asks, more precisely?"
RUBRIC = "The answer does precisely what the question asks."
ONE_ORDER: dict[Winner, int] = {"A": 1, "B": -1, "tie": 0}


class Endpoint:
    """An OpenAI-compatible server that needs no key."""

    draw = Draw()

    def __init__(self, url: str) -> None:
        self._url = f"{url}/chat/completions"

    async def call(self, model: Model, request: Request, role: str = "model") -> Call:
        body = json.dumps({"model": model.name, "messages": request.messages, **request.parameters})
        sent = HttpRequest(self._url, body.encode(), {"content-type": "application/json"})
        with urlopen(sent) as response:
            text = json.load(response)["choices"][0]["message"]["content"]
        return Call(model.name or "", request, Reply(text), "live", role)


def judge_model(arguments: argparse.Namespace, key: str, choices: list[Any]) -> Model:
    fields = {"reason": {"type": "string", "maxLength": 80}, key: {"enum": choices}}
    schema = {"type": "object", "properties": fields, "required": list(fields)}
    held = {"type": "json_object", "schema": schema} if arguments.schema else None
    return Model(name=arguments.model, temperature=0, max_tokens=120, response_format=held)


async def choose(endpoint: Endpoint, model: Model, case: Case, *answers: str) -> Winner | None:
    try:
        return (await ask_winner(endpoint, model, question(CRITERION, case, *answers)))[0]
    except SampleError:
        return None


async def grade(endpoint: Endpoint, model: Model, case: Case, answer: str) -> float | None:
    try:
        context = Context(case, endpoint, {"judge": model})
        return (await Judge(RUBRIC).check(Trace(answer), context)).score
    except SampleError:
        return None


def share(count: int, total: int) -> str:
    return str(Proportion(count, total)) if total else "-"


def report(name: str, results: list[int | None]) -> None:
    """A result is 1 if the judge picked as people did, -1 if not, 0 for a tie, None if unread."""
    right, wrong = results.count(1), results.count(-1)
    print(
        f"{name}: right {share(right, len(results))}; right where it chose "
        f"{share(right, right + wrong)}; tied {results.count(0)}; unread {results.count(None)}"
    )


async def measure(arguments: argparse.Namespace) -> None:
    rows = [json.loads(line) for line in arguments.pairs.read_text("utf-8").splitlines()]
    rows.sort(key=lambda row: len(row["input"] + row["answer_1"] + row["answer_2"]))
    endpoint = Endpoint(arguments.url)
    comparing = judge_model(arguments, "winner", ["A", "B", "tie"])
    grading = judge_model(arguments, "grade", [0, 1, 2])
    both: list[int | None] = []
    one: list[int | None] = []
    alone: list[int | None] = []
    orders: list[list[Winner]] = []
    for row in rows[: arguments.count]:
        case, answers = Case(row["id"], row["input"]), (row["answer_1"], row["answer_2"])
        sign = 1 if int(row["better"]) == 1 else -1
        first = await choose(endpoint, comparing, case, *answers)
        second = await choose(endpoint, comparing, case, *reversed(answers))
        one.append(None if first is None else sign * ONE_ORDER[first])
        if first and second:
            orders.append([first, second])
            both.append(-sign * JudgedPair(case.id, "", "", [first, second]).value)
        else:
            both.append(None)
        a, b = [await grade(endpoint, grading, case, answer) for answer in answers]
        alone.append(None if a is None or b is None else sign * ((a > b) - (a < b)))
        print(row["id"], row["better"], first, second, a, b, file=sys.stderr)
    print(f"{len(both)} of {len(rows)} pairs, with 95% intervals")
    report("Both orders", both)
    report("One order", one)
    report("Each answer alone", alone)
    consistent = sum(ONE_ORDER[first] == -ONE_ORDER[second] for first, second in orders)
    choices = [winner for order in orders for winner in order if winner != "tie"]
    print(f"The orders agree: {share(consistent, len(orders))}")
    print(f"Picks the first shown: {share(choices.count('A'), len(choices))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("url")
    parser.add_argument("--model", default="local")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--schema", action="store_true")
    asyncio.run(measure(parser.parse_args()))
