"""Checks on the context that an application returns."""

import json

import pytest
from aiohttp import web

import promptward

RETURNS = 'def answer(text, found=None): return {"output": "7 天", "context": found}'
FOUND = [
    {"id": "运费", "text": "满 99 包邮"},
    {"id": None, "page_content": "7 天内可退", "metadata": {"source": "Refunds", "page": 3}},
    {"id": 7, "content": "发票"},
    "hours",
]


def graded(suite, checks, found=FOUND):
    suite(RETURNS, [{"input": "q", "vars": {"found": found}, "expect": checks}])
    return promptward.run(mode="mock").cases[0].samples[0].checks


def test_recall_precision_and_rank_are_scored_against_the_expected_ids(suite):
    expected = [
        ({"context_recall": ["refunds", 7, "hours"]}, "pass", 1),
        ({"context_recall": ["refunds", "warranty"]}, "fail", 0.5),
        ({"context_recall": {"ids": ["refunds", "warranty"], "min": "50%"}}, "pass", 0.5),
        ({"context_recall": {"ids": ["refunds", 7], "top": 2}}, "fail", 0.5),
        ({"context_precision": "refunds"}, "fail", 0.25),
        ({"context_precision": {"ids": ["运费", "refunds"], "top": 2}}, "pass", 1),
        ({"context_rank": "refunds"}, "fail", 0.5),
        ({"context_rank": {"ids": ["refunds", 7], "max": 2}}, "pass", 0.5),
        ({"context_rank": {"ids": "warranty", "max": 9}}, "fail", 0),
    ]
    results = graded(suite, [check for check, _, _ in expected])
    assert [(each.status, each.score) for each in results] == [row[1:] for row in expected]
    assert "without [warranty]" in results[1].reason


@pytest.mark.parametrize("found", [None, [], [{"text": "refunds"}]])
def test_nothing_retrieved_or_nothing_to_identify_never_passes(suite, found):
    checks = {f"context_{name}": "refunds" for name in ("recall", "precision", "rank")}
    assert [each.status for each in graded(suite, checks, found)] == ["fail"] * 3


def test_the_id_may_be_in_a_field_of_the_users_choice(suite):
    [result] = graded(suite, {"context_rank": {"ids": 3, "field": "page"}}, FOUND[1:2])
    assert result.status == "pass"


def test_grounded_reads_what_was_returned_in_place_of_the_cases_context(suite, model):
    model.reply = json.dumps({"reason": "ok", "grade": 2})
    case = {"input": "q", "context": "offered", "vars": {"found": FOUND}}
    suite(RETURNS, [case], judge={"name": "j"}, expect={"judge": "grounded"})
    assert promptward.run().exit_code == 0
    [asked] = model.requests
    context = asked.user.partition("Context: ")[2].partition("\n")[0]
    assert json.loads(context) == "满 99 包邮\n\n7 天内可退\n\n发票\n\nhours"


@pytest.mark.parametrize("path", ["$.sources", "$.sources[*]", "$.sources[*].id"])
def test_a_service_reports_every_passage_at_a_path(suite, servers, path):
    service = servers()
    service.reply = lambda _: web.json_response({"a": "ok", "sources": [{"id": 1}, {"id": 2}]})
    target = {"http": {"url": service.url, "output": "$.a", "reports": {"context": path}}}
    suite("", ["q"], target=target, expect={"context_recall": [1, 2], "context_rank": 1})
    assert promptward.run().exit_code == 0
