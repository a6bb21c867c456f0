"""A sentence serves as English text, and stays translatable wherever it is kept."""

import copy
import json
import pickle

import msgspec
import pytest

from promptward.core.call import Draw
from promptward.core.case import Case
from promptward.core.run import CallCounts, CaseResult, Run, Version
from promptward.core.sample import CheckResult, Failure, Halt, Sample, Trace
from promptward.core.sentence import assembled, joined, sentence
from promptward.locale import Words
from promptward.store.baselines import Baselines, read_baseline
from promptward.store.runs import Runs, read_run

WORDING = "expected {text}; found {found}"
FIRST = sentence(WORDING, text='"a; found b"', found="an empty reply")
BOTH = joined(". ", [FIRST, sentence("{count} more differ", count=2)])
ENGLISH = 'expected "a; found b"; found an empty reply. 2 more differ'
CHINESE = '应有 "a; found b"；实际为 空回复。另有 2 处不同'


def test_a_sentence_is_english_text_to_every_encoder():
    assert BOTH == ENGLISH
    assert {ENGLISH: 1}[BOTH] == 1
    assert repr(BOTH) == repr(ENGLISH)
    assert json.loads(json.dumps(BOTH)) == json.loads(msgspec.json.encode(BOTH)) == ENGLISH


@pytest.mark.parametrize("passed_on", [copy.deepcopy, lambda s: pickle.loads(pickle.dumps(s))])
def test_a_copy_is_still_translated(passed_on):
    assert Words("zh").translate(passed_on(BOTH)) == CHINESE


@pytest.mark.parametrize("text", ["the price was changed", "expected a; found b", "{cases!t}"])
def test_others_words_are_left_as_they_are(text):
    assert Words("zh").translate(text) == text
    assert Words("zh").translate(sentence(WORDING, text=1, found=text)) == f"应有 1；实际为 {text}"


def test_a_sentence_stored_with_other_facts_stays_english():
    assert Words("zh").translate(assembled("as stored", WORDING, {})) == "as stored"


def test_stored_runs_and_baselines_are_still_translated(tmp_path):
    checks = [CheckResult("fields", "fields", "fail", BOTH)]
    trace = Trace(turns=[Trace(halt=Halt("crash", BOTH))])
    sample = Sample(Draw(index=0), "fail", 0, trace, checks, failure=Failure("check", BOTH))
    cases = [CaseResult(Case(id="a", input="hi"), "fail", [sample])]
    run = Run("r", "2026-01-01T00:00:00Z", "mock", 1, Version("v"), CallCounts(), cases, [BOTH])
    Runs(tmp_path).save(run)
    stored = read_run(Runs(tmp_path).find("r"))
    texts = list(stored.warnings)
    for read in (stored, read_baseline(Baselines(tmp_path).save(run))):
        kept = read.cases[0].samples[0]
        texts += [kept.checks[0].reason, kept.failure.message, kept.trace.turns[0].halt.reason]
    assert texts == [ENGLISH] * 7
    assert [Words("zh").translate(text) for text in texts] == [CHINESE] * 7
