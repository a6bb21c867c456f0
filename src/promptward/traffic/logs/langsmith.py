"""LangSmith's runs. Those of one trace are one request."""

import ast
import re
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from msgspec import structs

from promptward.core.message import Message, message_calls, message_text
from promptward.core.text import squeezed
from promptward.traffic.logs.entry import WINDOW, LogEntry, Unusable
from promptward.traffic.logs.gateways import NOT_A_CHAT
from promptward.traffic.logs.langchain import asked_of_model, said_by_model, unwrapped
from promptward.traffic.logs.messages import parsed, text_of
from promptward.traffic.logs.plain import plain_entry, tool_messages, usual_names
from promptward.traffic.logs.records import LogRecord

# Feedback of which more is better. A score of 0 for any other, such as toxicity, may be good.
_PRAISE = re.compile("(user)?(score|feedback|rating|thumbs?(up)?)|helpfulness|correctness")
_OBJECTS = ("inputs", "outputs", "extra", "feedback_stats", "metadata", "custom_metadata")
_FIELDS = (
    *_OBJECTS,
    *("id", "run_id", "trace_id", "parent_run_id", "run_type", "name", "error", "status"),
    *("start_time", "dotted_order"),
)
_KINDS = ("llm", "chain", "tool", "retriever", "embedding", "prompt", "parser")


class LangSmithRun(LogEntry):
    """What one run says of its trace's request."""

    trace: str = ""
    kind: str = ""  # its run type
    is_root: bool = False
    order: str = ""
    disliked: bool = False


def is_langsmith(record: LogRecord) -> bool:
    """Whether a record is a run, or a page of them."""
    if isinstance(runs := record.get("runs"), list) and runs and isinstance(runs[0], dict):
        record = runs[0]
    return bool(_spellings(tuple(record)))


@lru_cache(maxsize=1024)
def _spellings(keys: tuple[str, ...]) -> dict[str, str]:
    """The key that holds each of a run's fields, as "Run Type" may. Empty if it is no run."""
    spelt = {squeezed(key): key for key in keys}
    found = {name: spelt[squeezed(name)] for name in _FIELDS if squeezed(name) in spelt}
    return found if {"run_type", "inputs"} <= found.keys() else {}


def runs_in(
    record: LogRecord, mapping: Mapping[str, str], trace: str = ""
) -> Iterator[LangSmithRun]:
    """The runs in a record, with those nested in it. `mapping` applies to a trace's root."""
    if spellings := _spellings(tuple(record)):
        record = record | {name: record[key] for name, key in spellings.items()}
        run = _run(record | {name: _object(record.get(name)) for name in _OBJECTS}, mapping, trace)
        trace = run.trace
        yield run
    nested = parsed(record.get("child_runs") or record.get("runs"))
    for child in nested if isinstance(nested, list) else []:
        yield from runs_in(child, mapping, trace)


def _object(value: Any) -> LogRecord:
    """The object in a field. A table holds it as JSON or, if pandas wrote it, as Python."""
    if isinstance(value := parsed(value), str) and value not in ("", "null"):
        try:
            value = ast.literal_eval(value)
        except (SyntaxError, MemoryError):
            raise ValueError(value) from None
    return {} if value in (None, "", "null") else dict(value)


def _run(record: LogRecord, mapping: Mapping[str, str], trace: str) -> LangSmithRun:
    inputs, outputs, kind = record["inputs"], record["outputs"], squeezed(record["run_type"])
    if kind not in _KINDS:
        raise ValueError(kind)
    own, parent = record.get("id") or record.get("run_id"), record.get("parent_run_id")
    is_root = not (trace or parent or record.get("trace_id") not in (own, None, ""))
    metadata = record["extra"].get("metadata") or record["custom_metadata"] or record["metadata"]
    record["metadata"] = metadata
    entry = LogEntry({})
    if kind == "llm":
        entry = LogEntry({}, asked_of_model(inputs), said_by_model(outputs))
    elif is_root and kind in ("embedding", "retriever", "tool"):
        raise Unusable(NOT_A_CHAT)
    elif is_root:
        entry = plain_entry(record | _roles(inputs, outputs), mapping)
    elif kind == "retriever":
        entry.context = _documents(outputs.get("documents") or outputs.get("output"))
    elif kind == "tool":
        result = unwrapped(outputs.get("output", outputs or record.get("error")))
        result = result["content"] if isinstance(result, dict) and "role" in result else result
        call = {"name": record.get("name"), "arguments": inputs, "result": text_of(result)}
        entry.answered = tool_messages([call], f"call_{own}")
    if record.get("error") or text_of(record.get("status")).lower() == "error":
        entry.trouble = "failure"
    return LangSmithRun(
        **structs.asdict(entry) | {"fields": inputs | record},
        trace=text_of(record.get("trace_id") or trace or parent or own),
        kind=kind,
        is_root=is_root,
        order=text_of(record.get("start_time") or record.get("dotted_order")),
        disliked=any(_is_dislike(*item) for item in record["feedback_stats"].items()),
    )


def _is_dislike(name: str, stats: Any) -> bool:
    score = stats.get("avg") if isinstance(stats, dict) else stats
    return bool(_PRAISE.fullmatch(squeezed(name))) and score is not None and float(score) <= 0


def _roles(inputs: LogRecord, outputs: LogRecord) -> LogRecord:
    """What a traced function was given and gave, under the names of a plain record's fields."""
    answer = unwrapped(_held(outputs, "output", ("messages", "result", "content", "choices")))
    if "choices" in outputs:
        answer = outputs
    elif "messages" in outputs and isinstance(answer, list):  # a graph's state has them all
        asked = [n for n, message in enumerate(answer, 1) if message["role"] in ("human", "user")]
        answer = answer[max(asked, default=0) :] or None
    context = usual_names(tuple(both := outputs | inputs)).get("context", "")
    return {
        "input": unwrapped(_held(inputs, "input", ("text",))),
        "output": answer,
        "history": unwrapped(inputs.get("chat_history") or inputs.get("history")),
        "context": _documents(both.get(context)),
    }


def _held(values: LogRecord, role: str, also: tuple[str, ...]) -> Any:
    """The value that plays a role: the one of a usual name, or the only one."""
    names = [usual_names(tuple(values)).get(role), *also, *(values if len(values) == 1 else ())]
    value = next((values[name] for name in names if name in values), None)
    if isinstance(value, dict) and (inner := usual_names(tuple(value)).get(role)):
        return value[inner]  # a function's one argument, or its result, is the object
    return value


def _documents(found: Any) -> str | None:
    items = found if isinstance(found, list) else [found]
    texts = (d.get("kwargs", d).get("page_content", d) if isinstance(d, dict) else d for d in items)
    return "\n\n".join(map(text_of, texts)) or None


def traces(entries: Iterable[LogEntry], wanted: Callable[[LogEntry], bool]) -> Iterator[LogEntry]:
    """The entries, with the runs of each trace made into one. They may come in any order."""
    waiting: OrderedDict[str, list[LangSmithRun]] = OrderedDict()
    for entry in entries:
        if not isinstance(entry, LangSmithRun):
            yield entry
        elif not entry.trace:
            yield _request([entry], wanted)
        else:
            waiting.setdefault(entry.trace, []).append(entry)
            if len(waiting) > WINDOW:
                yield _request(waiting.popitem(last=False)[1], wanted)
    for runs in waiting.values():
        yield _request(runs, wanted)


def _request(runs: list[LangSmithRun], wanted: Callable[[LogEntry], bool]) -> LogEntry:
    """The root's question and answer, with what the model call behind that answer adds."""
    runs.sort(key=lambda run: run.order)
    root = next((run for run in runs if run.is_root), None)
    calls = [run for run in runs if run.kind == "llm"]
    if not (root and wanted(root)) and (named := list(filter(wanted, calls))):
        root, calls = None, named  # --only picks one prompt's calls out of the trace
    call = max(reversed(calls), key=lambda call: _fit(call, root), default=None)
    main = root or call or runs[0]
    before, question, steps = _parts(call.asked if call else [])
    answer = main.answered or (call.answered if call and not main.trouble else [])
    if main.asked and main is not call:
        history, question, _ = _parts(main.asked)
        if history:
            before = [m for m in before if m["role"] == "system" and m not in history] + history
    if any(map(message_calls, answer)) and main is not call:
        steps = []  # the root has them all
    elif not steps and root and root is not call:
        steps = [step for run in runs if run.kind == "tool" for step in run.answered]
    retrieved = "\n\n".join(run.context for run in runs if run.context)
    return LogEntry(
        (call.fields if call else {}) | main.fields,
        before + question + steps,
        answer,
        "failure" if any(run.disliked for run in runs) else main.trouble,
        main.context or retrieved or None,
        {name: value for run in (*runs, main) for name, value in run.vars.items()},
        where=main.where,
    )


def _fit(call: LangSmithRun, root: LangSmithRun | None) -> tuple[bool, bool]:
    """Whether a call gave the root's answer, and whether it was asked the root's question."""
    if root is None:
        return False, False
    said, question = _text(call.answered), _text(_parts(root.asked)[1])
    return bool(said) and said in _text(root.answered), question in _text(_parts(call.asked)[1])


def _text(messages: list[Message]) -> str:
    return message_text(messages[-1]).strip() if messages else ""


def _parts(asked: list[Message]) -> tuple[list[Message], list[Message], list[Message]]:
    """The messages before the user's last one, that one, and those after it."""
    last = max((n for n, message in enumerate(asked) if message["role"] == "user"), default=None)
    return (asked, [], []) if last is None else (asked[:last], [asked[last]], asked[last + 1 :])
