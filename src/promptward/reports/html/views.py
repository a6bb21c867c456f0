"""Cases and samples as the plain data that the page's scripts show. Empty values are left out."""

from typing import Any

import msgspec

from promptward.checks import check_traits
from promptward.core.call import Call
from promptward.core.case import Case
from promptward.core.images import image_url
from promptward.core.message import Message
from promptward.core.review import FLAWS
from promptward.core.sample import REVIEW, CheckResult, Sample, Trace
from promptward.locale import Words

View = dict[str, Any]


def case_view(case: Case) -> View:
    """For `caseFacts` and `answerPair`."""
    return filled(
        id=case.id,
        input=case.input,
        context=case.context,
        vars=_pairs(case.vars),
        category=case.category,
        kind=case.kind,
        tags=case.tags,
        critical=case.critical,
        skip=case.skip,
        variantOf=case.variant_of,
        where=str(case.where),
        keywords=_keywords(case),
    )


def _keywords(case: Case) -> list[View]:
    """The options of each check whose keywords the page marks in the last answer."""
    found = []
    for check in case.checks:
        if not check.turn and (how_many := check_traits(check.name).keywords):
            found.append({"label": check.label, "forbids": how_many == "none", **check.options})
    return found


def sample_view(sample: Sample, words: Words) -> View:
    """For `answerPair`, `checkList` and `traceView`."""
    return _trace(sample.trace) | filled(
        status=sample.status,
        grade=sample.grade,
        failure=sample.failure and words.translate(sample.failure.message),
        checks=[
            filled(
                label=check.label,
                asks=_asks(check, words),
                status=check.status,
                reason=words.translate(check.reason),
                prefer=check.level == "prefer",
            )
            for check in (*sample.checks, *_reviewed(sample, words))
        ],
        checkCalls=[_call(call, []) for call in sample.check_calls],
    )


def _asks(check: CheckResult, words: Words) -> str:
    """What the check asks, for readers who never open a case file."""
    if check.name == REVIEW:
        return words.say("Human review")
    return words.say(check_traits(check.name).title)


def filled(**fields: Any) -> View:
    return {name: value for name, value in fields.items() if value}


def as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return msgspec.json.encode(value).decode()


def _reviewed(sample: Sample, words: Words) -> list[CheckResult]:
    """A person's grade, shown beside the checks that it stands over."""
    if not (review := sample.review):
        return []
    flaw = review.failure and words.say(FLAWS[review.failure])
    accepted = words.say("accepted as known") * review.accepted
    facts = [f"{review.grade}/2", accepted, flaw, review.author, review.reason]
    said = " · ".join(filter(None, facts))
    return [CheckResult(REVIEW, REVIEW, "pass" if review.passes(review.grade) else "fail", said)]


def _trace(trace: Trace) -> View:
    usage, conduct = trace.usage, trace.conduct
    messages = [_message(message) for message in trace.messages]
    if messages[-1:] == [filled(role="assistant", text=trace.output)]:
        messages.pop()
    shown = any("tools" in message for message in messages)
    return filled(
        output=trace.output,
        messages=messages,
        tools=[] if shown else [[call.name, call.arguments] for call in trace.tool_calls],
        calls=[_call(call, [] if conduct else trace.messages) for call in trace.calls],
        latency=round(trace.latency, 3),
        tokens=usage and [usage.input, usage.output],
        signals=conduct and _pairs(msgspec.to_builtins(conduct.signals)),
        faults=conduct and conduct.faults,
        wordings=[_trace(wording) for wording in trace.wordings],
    )


def _call(call: Call, conversation: list[Message]) -> View:
    """A call that the conversation already shows keeps only its facts."""
    reply, sent = call.reply, call.request.messages
    answer = filled(
        role="assistant",
        text=reply.text or reply.refusal,
        tools=[[tool.name, tool.arguments] for tool in reply.tool_calls],
    )
    return filled(
        model=call.model,
        role=call.role != "model" and call.role,
        latency=round(reply.latency, 3),
        tokens=reply.usage and [reply.usage.input, reply.usage.output],
        finish=reply.finish not in ("stop", "tool_calls") and reply.finish,
        reasoning=reply.reasoning,
        messages=sent != conversation[: len(sent)] and [*map(_message, sent), answer],
    )


def _message(message: Message) -> View:
    """An application may send any JSON as a message, so nothing about its shape is assumed."""
    calls = message.get("tool_calls")
    functions = (
        [c.get("function") for c in calls if isinstance(c, dict)] if isinstance(calls, list) else []
    )
    text, images = _content(message.get("content"))
    return filled(
        role=as_text(message.get("role")),
        text=text,
        images=images,
        tools=[
            [as_text(function.get("name")), as_text(function.get("arguments"))]
            for function in functions
            if isinstance(function, dict)
        ],
    )


def _content(content: object) -> tuple[str, list[str]]:
    """A message's text, and its images' URLs. A part that is neither is shown as JSON."""
    if not isinstance(content, list):
        return as_text(content), []
    texts, images = [], []
    for part in content:
        if url := image_url(part):
            images.append(url)
        else:
            texts.append(as_text(part.get("text", part) if isinstance(part, dict) else part))
    return "\n".join(texts), images


def _pairs(values: dict[str, Any]) -> list[list[str]]:
    return [[name, as_text(value)] for name, value in values.items()]
