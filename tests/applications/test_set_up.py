"""Calls that an application makes as it is imported."""

import pytest
from aiohttp import web

import promptward

INDEXES = """
import json, os, time, urllib.request
from llm import ask

def embed(texts):
    body = json.dumps({"model": "vectors", "input": texts}).encode()
    with urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/embeddings", body) as response:
        return [item["embedding"] for item in json.load(response)["data"]]

try:
    INDEX = embed(["refunds", "shipping"])
    GREETING = ask("Write a greeting.")
except OSError:
    INDEX, GREETING = [], ""

def answer(text):
    time.sleep(0.2)
    return f"{GREETING} {len(INDEX)} {ask(text)} {os.getpid()}"
"""


@pytest.fixture
def embedder(model):
    def reply(seen):
        if "messages" in seen:
            return "ok"
        data = [{"index": n, "embedding": [0.5, 0.25]} for n, _ in enumerate(seen["input"])]
        return web.json_response({"data": data, "usage": {"prompt_tokens": 900}})

    model.reply = reply
    return model


def test_they_are_paid_for_once_and_charged_to_no_case(suite, embedder):
    suite(INDEXES, list("abcdef"), expect={"contains": "ok 2 ok"})
    run = promptward.run()
    assert run.exit_code == 0
    assert len({case.output for case in run.cases}) > 1, "several workers imported it"
    assert run.calls.live == len(embedder.requests) == 6 + 2
    assert [len(case.samples[0].trace.calls) for case in run.cases] == [1] * 6
    embedder.stop()
    assert promptward.prune(keep=1, delete=True).recordings == []
    assert promptward.run(mode="replay", id="a").exit_code == 0


def test_one_that_is_not_recorded_is_an_error_even_if_it_is_caught(suite, embedder, cli):
    suite(INDEXES, ["a"])
    cli("run")
    suite(INDEXES.replace("shipping", "invoices"), ["a"])
    ended = cli("run --mode replay")
    assert ended.code == 3 and "on import" in ended.output and "invoices" in ended.output


def test_both_sides_share_them_and_a_cap_covers_them(suite, embedder):
    for folder in ("old", "."):
        suite(INDEXES, ["a"], folder, expect={"contains": "ok"})
    assert promptward.run(max_calls=0).exit_code == 3
    assert promptward.compare("old", repeat=1).calls.live == len(embedder.requests) == 3
