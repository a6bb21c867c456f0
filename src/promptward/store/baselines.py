"""Accepted runs: `baseline.json`, and `baseline-<group>.json`. They are made to be committed.

A diff shows only what changed in substance. The prompt is kept line by line, each system message
and request is written once, and what differs on every run stands on the first line.
"""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import structs

from promptward.core.call import Call, Reply, Request
from promptward.core.errors import NOWHERE, InputError, Where
from promptward.core.run import Run
from promptward.core.sample import Sample, Trace
from promptward.core.sentence import sentence
from promptward.files.text import read_bytes, shown
from promptward.files.writing import write_whole
from promptward.store.folder import prepare, require_format
from promptward.store.images import put_images_aside, put_images_back
from promptward.store.sentences import restore_sentences, with_sentences

FORMAT = 1

Data = dict[str, Any]

_PROMPTS = ("prompt", "prompts")
_INNER = ("turns", "wordings")


class Baselines:
    """The accepted runs of a store: one for the suite, and one for each group."""

    def __init__(self, store: Path) -> None:
        self._store = store

    def path(self, group: str = "") -> Path:
        return self._store / (f"baseline-{group}.json" if group else "baseline.json")

    def paths(self) -> list[Path]:
        return sorted(self._store.glob("baseline*.json"))

    def save(self, run: Run) -> Path:
        prepare(self._store)
        content = put_images_aside(_packed(run), self._store)
        write_whole(path := self.path(run.group), content, durable=True)
        return path


def read_baseline(path: Path) -> Run:
    """Return the run in a baseline file. Raises InputError if it is damaged."""
    data = put_images_back(read_bytes(path).removeprefix(b"\xef\xbb\xbf"), path.parent)
    try:
        require_format(data, FORMAT, path)
        run = _unpacked(msgspec.json.decode(data))
        restore_sentences(data, *(sample for result in run.cases for sample in result.samples))
        return run
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        lines = enumerate(data.splitlines(), 1)
        line = next((number for number, text in lines if text.startswith(b"<<<<<<<")), 0)
        problem = (
            sentence("holds a merge conflict")
            if line
            else sentence("is damaged ({error})", error=error)
        )
        advice = sentence("Restore it from git, or run the suite and accept again.")
        raise InputError(
            sentence("this baseline {problem}. {advice}", problem=problem, advice=advice),
            Where(shown(path), line),
        ) from None


def _packed(run: Run) -> bytes:
    """Return a run as the bytes of a baseline file."""
    head = _data(structs.replace(run, cases=[], warnings=[]))
    for template in _templates(head):
        template["text"] = template["text"].split("\n")
    packer = _Packer()
    cases = []
    for result in run.cases:
        case = structs.replace(result.case, mock=[], where=NOWHERE)
        samples = [packer.sample(sample) for sample in result.samples]
        cases.append({"case": case, "status": result.status, "samples": samples})
    version = head["version"]
    lasting = {key: version.pop(key) for key in _PROMPTS if key in version}
    lasting["gate"] = head.pop("gate")
    lasting |= {"system": [text.split("\n") for text in packer.systems], "cases": cases}
    fleeting = msgspec.json.encode({"format": FORMAT, "run": head, "seconds": packer.seconds})
    fleeting = with_sentences(fleeting, *packer.samples)
    return fleeting[:-1] + b"," + msgspec.json.format(msgspec.json.encode(lasting))[1:] + b"\n"


class _Packer:
    """Takes out of samples what varies by itself, and what was said before."""

    def __init__(self) -> None:
        self.systems: dict[str, int] = {}
        self.seconds: list[float] = []
        self.samples: list[Sample] = []  # with the checks that are kept
        self._request: Request | None = None

    def sample(self, sample: Sample) -> Data:
        faults = [check for check in sample.checks if check.status != "pass"]
        self.samples.append(structs.replace(sample, checks=faults))
        data = _data(structs.replace(sample, trace=Trace(), checks=faults, check_calls=[]))
        del data["draw"]
        if sample.draw.series:
            data["follow_up"] = True
        return data | {"trace": self._trace(sample.trace)}

    def _trace(self, trace: Trace) -> Data:
        self.seconds.append(round(trace.latency, 3))
        data = _data(structs.replace(trace, latency=0.0, calls=[], turns=[], wordings=[]))
        data.pop("latency", None)
        if trace.calls:
            data |= {"output": trace.output, "messages": trace.messages}
            if trace.output == trace.reply.text:
                del data["output"]
            if trace.messages == [*trace.calls[-1].request.messages, trace.reply.message()]:
                del data["messages"]
            data["calls"] = [self._call(call) for call in trace.calls]
        for key in _INNER:
            if inner := getattr(trace, key):
                data[key] = [self._trace(part) for part in inner]
        return data

    def _call(self, call: Call) -> Data:
        data = _data(call)
        del data["origin"]
        for key in ("latency", "recorded"):
            data["reply"].pop(key, None)
        for message in _system_messages(data["request"]):
            if isinstance(message.get("content"), str):
                text = message.pop("content")
                message["system"] = self.systems.setdefault(text, len(self.systems))
        if call.request == self._request:
            del data["request"]
        self._request = call.request
        return data


def _unpacked(data: Data) -> Run:
    """Return the run that `_packed` wrote."""
    head = data["run"] | {"gate": data["gate"], "cases": data["cases"]}
    head["version"] |= {key: data[key] for key in _PROMPTS if key in data}
    for template in _templates(head):
        template["text"] = "\n".join(template["text"])
    systems = ["\n".join(lines) for lines in data["system"]]
    seconds, request = iter(data["seconds"]), Data()

    def fill(trace: Data) -> None:
        nonlocal request
        trace["latency"] = next(seconds, 0.0)
        for call in trace.get("calls", []):
            request = call.setdefault("request", request)
            call["origin"], call["reply"]["recorded"] = "replayed", head["created"]
            for message in _system_messages(request):
                if "system" in message:
                    message["content"] = systems[message.pop("system")]
        if calls := trace.get("calls"):
            reply = msgspec.convert(calls[-1]["reply"], Reply)
            trace.setdefault("output", reply.text)
            trace.setdefault("messages", [*request["messages"], reply.message()])
        for key in _INNER:
            for part in trace.get(key, []):
                fill(part)

    for result in head["cases"]:
        for index, sample in enumerate(result["samples"]):
            sample["draw"] = {"index": index, "series": "f" if sample.get("follow_up") else ""}
            fill(sample["trace"])
    return msgspec.convert(head, Run)


def _data(value: object) -> Data:
    """Return a value as plain JSON data, which is free to edit."""
    return msgspec.json.decode(msgspec.json.encode(value), type=Data)


def _templates(run: Data) -> list[Data]:
    version, found = run["version"], []
    for prompt in filter(None, [version.get("prompt"), *version.get("prompts", {}).values()]):
        found += [prompt["system"], prompt.get("user"), *prompt.get("includes", {}).values()]
    return [template for template in found if template]


def _system_messages(request: Data) -> list[Data]:
    return [message for message in request["messages"] if message.get("role") == "system"]
