"""A streamed chat completion, put together as the body that would have been sent whole."""

from promptward.core.errors import SampleError
from promptward.transport.http import Response
from promptward.wire.base import CUT_STREAM, JsonObject, chunks, text_of

STREAMED_TEXTS = ("reasoning_content", "reasoning", "refusal", "content")


def assemble_completion(response: Response) -> JsonObject:
    whole: JsonObject = {}
    choices: list[JsonObject] = []
    done = False
    for chunk in chunks(response):
        if done := chunk.get("done") is True:
            break
        whole |= {key: value for key, value in chunk.items() if value}
        choices += [choice for choice in chunk.get("choices") or [] if not choice.get("index")]
    finish = next(filter(None, (each.get("finish_reason") for each in reversed(choices))), None)
    if not choices or not (done or finish):
        raise SampleError("network", CUT_STREAM)
    message = _message([each.get("delta") or {} for each in choices])
    choice = {"index": 0, "message": message, "finish_reason": finish}
    if logprobs := _merged([each.get("logprobs") or {} for each in choices]):
        choice["logprobs"] = logprobs
    return whole | {"choices": [choice]}


def _merged(parts: list[JsonObject]) -> JsonObject:
    """The parts' fields. Lists, which come a few items at a time, are joined."""
    merged: JsonObject = {}
    for part in parts:
        for key, value in part.items():
            if value and isinstance(value, list):
                merged.setdefault(key, []).extend(value)
            elif value:
                merged[key] = value
    return merged


def _message(deltas: list[JsonObject]) -> JsonObject:
    others = []
    for delta in deltas:
        others.append({key: value for key, value in delta.items() if key not in STREAMED_TEXTS})
    message: JsonObject = {"role": "assistant", "content": None} | _merged(others)
    for key in STREAMED_TEXTS:
        if text := "".join(text_of(delta.get(key)) for delta in deltas):
            message[key] = text
    if "tool_calls" in message:
        message["tool_calls"] = _joined_calls(message["tool_calls"])
    if "reasoning_details" in message:
        message["reasoning_details"] = _joined_details(message["reasoning_details"])
    if "function_call" in message:
        message["function_call"] = _function([d.get("function_call") or {} for d in deltas])
    return message


def _function(parts: list[JsonObject]) -> JsonObject:
    name = next(filter(None, (part.get("name") for part in parts)), "")
    return {"arguments": "".join(part.get("arguments") or "" for part in parts), "name": name}


def _joined_calls(parts: list[JsonObject]) -> list[JsonObject]:
    """Whole tool calls. Gemini sends each whole, with no index or with the same for all."""
    calls: list[list[JsonObject]] = []
    latest: dict[int | None, list[JsonObject]] = {}
    for part in parts:
        index, named = part.pop("index", None), (part.get("function") or {}).get("name")
        call = latest.get(index)
        if not call or (named and (index is None or _has_another_id(part, call[0]))):
            call = latest[index] = []
            calls.append(call)
        call.append(part)
    whole = []
    for pieces in calls:
        functions = [piece.get("function") or {} for piece in pieces]
        whole.append(_merged(pieces) | {"function": _function(functions)})
    return whole


def _has_another_id(part: JsonObject, opening: JsonObject) -> bool:
    return bool(part.get("id") and opening.get("id")) and part["id"] != opening["id"]


def _joined_details(parts: list[JsonObject]) -> list[JsonObject]:
    """OpenRouter's blocks of reasoning. A signature holds for a block's whole text only."""
    blocks: list[JsonObject] = []
    for part in parts:
        field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(part.get("type", ""))
        last = blocks[-1] if blocks else {}
        continues = all(last.get(key) == part.get(key) for key in ("type", "index"))
        if field and continues and not last.get("signature"):
            text = (last.get(field) or "") + (part.get(field) or "")
            last |= _merged([part]) | {field: text}
        else:
            blocks.append(part)
    return blocks
