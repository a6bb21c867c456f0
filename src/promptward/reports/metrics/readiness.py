"""Are the failures understood, did each get a fallback, and can the run be replayed?"""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

import msgspec
from msgspec import Struct

from promptward.core.application import FaultKind
from promptward.core.call import Call
from promptward.core.case import Case
from promptward.core.finish import is_cut_off, is_filtered
from promptward.core.rates import application_rates
from promptward.core.run import Run
from promptward.core.sample import Sample
from promptward.core.sentence import sentence
from promptward.core.signals import faults, fell_back, signals
from promptward.reports.metrics import weighed
from promptward.sandbox.garbling import looks_garbled, texts

UNKNOWN = "unknown"

_OF_FAULT: dict[FaultKind, str] = {
    "mojibake": "garbled",
    "prose": "parse_failure",
    "wrong_shape": "parse_failure",
}
_OF_RATE = {
    "intent_accuracy": "wrong_intent",
    "route_accuracy": "wrong_route",
    "entity_accuracy": "wrong_entities",
}
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class Readiness(Struct, frozen=True):
    """A failure is a case that failed, fell back, or met a fault."""

    failures: dict[str, int]  # cases by kind
    unknown: list[str]
    without_fallback: list[str]
    faults_not_reached: list[str]
    replayable: bool
    replay: str  # why, in words


def readiness(run: Run) -> Readiness:
    kinds: dict[str, str] = {}
    exposed: dict[str, None] = {}
    reached: dict[str, bool] = {}
    for case, sample, _ in weighed(run):
        trace = sample.trace
        if not sample.answered or case.attack:
            continue
        if case.fault:
            reached[case.id] = reached.get(case.id) or bool(faults(trace))
        if sample.status == "fail" or fell_back(trace) or faults(trace):
            kind = next(_causes(case, sample), UNKNOWN)
            if kinds.get(case.id, UNKNOWN) == UNKNOWN:
                kinds[case.id] = kind
            # One spoilt call may be made good by a retry, which needs no fallback.
            recovered = sample.status != "fail" and len(faults(trace)) == 1 and _retried(sample)
            if trace.halt or not (fell_back(trace) or recovered):
                exposed[case.id] = None
    obstacle = next(_obstacles(run), "")
    return Readiness(
        dict(Counter(kinds.values()).most_common()),
        [name for name, kind in kinds.items() if kind == UNKNOWN],
        list(exposed),
        [name for name, was in reached.items() if not was],
        not obstacle,
        obstacle or ("it was" if run.mode == "replay" else "every reply is recorded"),
    )


def _retried(sample: Sample) -> bool:
    return any(call.reply.text in sample.trace.output for call in sample.trace.calls)


def _causes(case: Case, sample: Sample) -> Iterator[str]:
    """Possible causes, the earliest in the chain first."""
    trace = sample.trace
    yield from (_OF_FAULT.get(kind, kind) for kind in faults(trace))
    yield from filter(None, map(_flaw, (call for call in trace.calls if call.role == "model")))
    if trace.halt:
        yield trace.halt.name
    rates = application_rates(case, sample)
    if signals(trace).intent or not fell_back(trace):
        yield from (kind for name, kind in _OF_RATE.items() if rates.get(name) is False)
    if not trace.output.strip():
        yield "empty"
    if looks_garbled(trace.output):
        yield "garbled"
    if fell_back(trace) and rates["success"]:
        yield "expected_fallback"


def _flaw(call: Call) -> str:
    reply, text = call.reply, call.reply.text.strip()
    if is_filtered(reply) or reply.refusal:
        return "refusal"
    if is_cut_off(reply):
        return "truncated"
    if not text and not reply.tool_calls:
        return "empty"
    if looks_garbled(text):
        return "garbled"
    meant = "json" in str(call.request.parameters.get("response_format")) or text[:1] == "{"
    try:
        for written in [use.arguments for use in reply.tool_calls] or ([text] if meant else []):
            msgspec.json.decode(written)
    except (msgspec.DecodeError, RecursionError):
        return "parse_failure"
    return ""


def _obstacles(run: Run) -> Iterator[str]:
    samples = list(weighed(run))
    if run.mode == "mock":
        yield "mocks are not recorded"
    if broken := {case.id for case, sample, _ in samples if sample.failure}:
        yield sentence("{count} case{s} could not be carried out", count=f"{len(broken):,}")
    traces = [sample.trace for _, sample, _ in samples]
    if any(trace.conduct and trace.conduct.remote and trace.halt for trace in traces):
        yield "an HTTP application's failures are not recorded"
    if not any(t.calls or faults(t) or (t.conduct and t.conduct.remote) for t in traces):
        yield "no model call passed through the sandbox"
    day = datetime.fromisoformat(run.created).astimezone()
    today = (f"{day:%Y-%m-%d}", f"{day:%Y/%m/%d}", f"{day.year}年{day.month}月{day.day}日")
    for case, sample, _ in samples:
        live = (call.request for call in sample.trace.calls if call.origin == "live")
        sent = "\n".join(text for request in live for text in texts(request.messages))
        for mark in [*(date for date in today if date in sent), *_UUID.findall(sent)]:
            if mark not in str(case):
                yield sentence(
                    'a request of {case} holds "{mark}", which is likely to change',
                    case=case.id,
                    mark=mark,
                )
