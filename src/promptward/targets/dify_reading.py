"""What a Dify app answered, and how it failed, whether or not the HTTP status says so."""

from typing import Any

import msgspec
from msgspec import Struct

from promptward.core.call import ToolCall, Usage
from promptward.core.errors import SampleError
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.targets.application import as_text
from promptward.targets.dify_failures import CODES, failed
from promptward.transport.events import events
from promptward.transport.failures import failure
from promptward.transport.http import Response

_WAITS = sentence("the app waits for a person, whom a test cannot play")
_UNEXPLAINED = sentence(
    "a node failed and the workflow went on. To tell an outage from an answer, remove "
    '"stream: false"'
)
_CONTAINERS = ("iteration", "loop")  # they fail after a node inside them, and with its error
_CALL = "CALL "  # how an Agent node labels the log of a tool call


class Told(Struct, omit_defaults=True):
    """What is recorded of one answer."""

    answer: str = ""
    outputs: dict[str, Any] | None = None  # a workflow's
    conversation: str = ""
    tool_calls: list[ToolCall] = []


class _Usage(Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Metadata(Struct):
    usage: _Usage | None = None


class _Work(Struct):
    """A workflow's run, or one node's."""

    status: str | None = None
    error: str | None = None
    title: str | None = None
    node_type: str | None = None
    inputs: Any = None
    outputs: Any = None


class _AgentLog(Struct):
    """A step of an Agent node. It is sent at its start, and again at its end."""

    id: Any = None
    label: str | None = None
    node_execution_id: Any = None
    data: Any = None


class _Event(Struct):
    """One event of a stream, or a whole blocking reply."""

    event: str | None = None
    answer: str | None = None
    conversation_id: str | None = None
    metadata: _Metadata | None = None
    data: Any = None
    code: Any = None
    message: Any = None
    id: Any = None
    tool: str | None = None
    tool_input: str | None = None


def read_response(response: Response, workflow: bool) -> tuple[Told, Usage | None]:
    """The answer and token counts in a blocking or streamed response. Raises its failure."""
    if response.status >= 300:
        raise _refusal(response)
    whole = response.body.lstrip().startswith(b"{")
    try:
        bodies = [response.body] if whole else [data for _, data in events(response.body)]
        found = [msgspec.json.decode(body, type=_Event) for body in bodies if body.strip()]
        if not found:
            raise ValueError
        return _assembled(found, whole, workflow)
    except (ValueError, RecursionError):
        start = quote(response.body[:1000].decode(errors="replace"))
        raise SampleError(
            "network", sentence("this is not a whole reply from Dify: {start}", start=start)
        ) from None


def _assembled(found: list[_Event], whole: bool, workflow: bool) -> tuple[Told, Usage | None]:
    told, usage, ended, culprit = Told(), None, False, ("", "")
    pieces: list[str] = []
    thought: list[str] = []
    for event in found:
        told.conversation = event.conversation_id or told.conversation
        if event.metadata and (counts := event.metadata.usage):
            usage = Usage(counts.prompt_tokens or 0, counts.completion_tokens or 0)
        kind = event.event or ("workflow_finished" if event.data else "message")
        if kind == "error" or (whole and event.code):
            raise failed(str(event.code), as_text(event.message), *culprit)
        if kind in ("workflow_paused", "human_input_required"):
            raise SampleError("request", _WAITS)
        if kind == "node_finished":
            work = msgspec.convert(event.data, _Work)
            _raise_outage(work)
            if work.status == "failed" and not (any(culprit) and work.node_type in _CONTAINERS):
                culprit = work.title or "", work.node_type or ""
        elif kind == "workflow_finished":
            work, ended = msgspec.convert(event.data, _Work), ended or workflow
            if work.status == "paused":
                raise SampleError("request", _WAITS)
            if whole and work.status == "partial-succeeded":
                raise SampleError("request", _UNEXPLAINED)
            if work.status not in ("succeeded", "partial-succeeded"):
                raise failed(
                    "",
                    work.error or sentence("the run ended as {status}", status=work.status),
                    *culprit,
                )
            if workflow:
                told.outputs = work.outputs if isinstance(work.outputs, dict) else {}
        elif kind == "message_replace":
            pieces, thought = [event.answer or ""], []
        elif kind in ("message", "agent_message"):
            (pieces if kind == "message" else thought).append(event.answer or "")
            ended |= whole and event.answer is not None
        ended |= kind == "message_end"
    if not ended:
        raise SampleError("network", sentence("the reply broke off before the app had finished"))
    # The newest agent apps end with a `message` that repeats their whole answer.
    told.answer = "".join(pieces) or "".join(thought)
    told.tool_calls = _tool_calls(found) + _node_tool_calls(found)
    return told, usage


def _raise_outage(node: _Work) -> None:
    """Raise a node's outage, whether or not an error branch, a default or an iteration goes on."""
    if node.status in ("failed", "exception") and node.node_type not in _CONTAINERS:
        error = failed("", node.error or "", node.title or "", node.node_type or "")
        if isinstance(error, SampleError):
            raise error


def _tool_calls(found: list[_Event]) -> list[ToolCall]:
    """The tools that an agent called, from the last version of each of its thoughts."""
    steps = {str(e.id): e for e in found if e.event == "agent_thought" and e.tool}
    calls = []
    for step in steps.values():
        try:
            inputs = msgspec.json.decode(step.tool_input or "{}", type=dict[str, Any])
        except ValueError:
            inputs = {}
        for name in (step.tool or "").split(";"):
            calls.append(ToolCall("", name, as_text(inputs.get(name, step.tool_input or {}))))
    return calls


def _node_tool_calls(found: list[_Event]) -> list[ToolCall]:
    """The calls of Tool nodes and Agent nodes, in their order."""
    calls: dict[object, ToolCall] = {}
    for number, event in enumerate(found):
        if event.event == "node_finished":
            node = msgspec.convert(event.data, _Work)
            if node.node_type == "tool":  # Dify does not send the tool's own name
                calls[number] = ToolCall("", node.title or "", as_text(node.inputs or {}))
        elif event.event == "agent_log":
            log = msgspec.convert(event.data, _AgentLog)
            if log.label and log.label.startswith(_CALL):
                call = ToolCall("", log.label.removeprefix(_CALL), _logged_arguments(log))
                calls[f"{log.node_execution_id} {log.id}"] = call
    return list(calls.values())


def _logged_arguments(log: _AgentLog) -> str:
    """A call's arguments, as the function-calling strategy or ReAct logs them."""
    match log.data:
        case {"output": {"tool_call_input": arguments}} | {"tool_call_args": arguments}:
            return as_text(arguments)
    return "{}"


def _refusal(response: Response) -> Exception:
    try:
        event = msgspec.json.decode(response.body, type=_Event)
    except (ValueError, RecursionError):
        return failure(response)
    if str(event.code) in CODES or (response.status == 400 and event.code != "invalid_param"):
        return failed(str(event.code), as_text(event.message))
    return failure(response)
