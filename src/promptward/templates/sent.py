"""What an application sent to a model, with the case's own words set apart from its template."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from msgspec import structs

from promptward.core.call import Call, Request
from promptward.core.case import Case
from promptward.core.message import (
    Message,
    is_instruction,
    message_text,
    message_texts,
    text_message,
)
from promptward.core.model import Model
from promptward.core.played import user_turns
from promptward.core.prompt import Prompt, Template, Tool
from promptward.core.sample import Sample
from promptward.templates.parts import SYSTEM, USER
from promptward.templates.pieces import terms

EXAMPLE = "example answer"

# A slot is spaced with a rare character, so that a `{{ input }}` that was really sent stays text.
_SPACE = "\u205f"
_SLOT = re.compile(rf"\{{\{{{_SPACE}(.+?){_SPACE}\}}\}}")
# Shorter words of a case may stand in the instructions by chance.
_SHORTEST_IN_INSTRUCTIONS = 12


class SentText(NamedTuple):
    """One text of a request that the application may have written."""

    part: str  # SYSTEM, USER or EXAMPLE
    text: str  # with slots in place of the case's words and the model's earlier replies
    message: int
    position: int  # among that message's texts


class SentPrompt:
    """One chat request, read as the prompt that it was made from."""

    def __init__(self, model: str, request: Request, case: Case, earlier: Sequence[Call]) -> None:
        self.model = model
        self.request = request
        self.position = len(earlier)  # among the chat calls of its sample
        self.values = _own_words(case, earlier)
        self.texts = list(self._texts())

    def _texts(self) -> Iterator[SentText]:
        begun = False  # once the case has spoken, an assistant's message is no example
        for index, message in enumerate(self.request.messages):
            if is_instruction(message):
                part, shortest = SYSTEM, _SHORTEST_IN_INSTRUCTIONS
            elif message.get("role") == "user":
                part, shortest = USER, 1
            elif message.get("role") == "assistant" and not (begun or message.get("tool_calls")):
                part, shortest = EXAMPLE, _SHORTEST_IN_INSTRUCTIONS
            else:
                continue
            for position, text in enumerate(message_texts(message)):
                slotted = _with_slots(text, self.values, shortest)
                begun = begun or (part == USER and slotted != text)
                yield SentText(part, slotted, index, position)

    @cached_property
    def wording(self) -> tuple[str, ...]:
        """Equal for two requests that were made from the same templates and tool names."""
        return (*(text.text for text in self.texts), *map(_tool_name, self.request.tools))

    @cached_property
    def terms(self) -> frozenset[str]:
        return _terms(self.wording)

    def settings(self) -> Prompt:
        """The model, parameters and tools, as a prompt without text."""
        model = Model(name=self.model, extra=self.request.parameters)
        return Prompt(Template(""), model=model, tools=list(map(as_tool, self.request.tools)))

    def filled(self, text: str, otherwise: Mapping[str, str]) -> str:
        """`text` with this request's values in its slots, or else those of `otherwise`."""
        return _SLOT.sub(lambda slot: self.values.get(slot[1], otherwise.get(slot[1], "")), text)

    def with_texts(
        self, texts: Mapping[SentText, str], inserted: Sequence[tuple[int, str, str]] = ()
    ) -> Request:
        """The request with other texts; an empty one is left out.

        `inserted` holds further messages: the index that each goes before, its role and its text.
        """
        by_place = {(sent.message, sent.position): text for sent, text in texts.items()}
        messages = []
        for index, message in enumerate(self.request.messages):
            messages += [text_message(role, text) for at, role, text in inserted if at == index]
            own = {position: text for (at, position), text in by_place.items() if at == index}
            changed = _with_texts(message, own) if own else message
            if not own or changed.get("content"):
                messages.append(changed)
        end = len(self.request.messages)
        messages += [text_message(role, text) for at, role, text in inserted if at == end]
        return structs.replace(self.request, messages=messages)


def chat_calls(calls: Sequence[Call]) -> list[Call]:
    return [call for call in calls if call.role == "model"]


def sent_in(sample: Sample, case: Case) -> list[SentPrompt]:
    """The chat requests of one sample, in their order."""
    calls = chat_calls(sample.trace.calls)
    case = having_said(case, user_turns(sample.trace))
    return [SentPrompt(call.model, call.request, case, calls[:n]) for n, call in enumerate(calls)]


def having_said(case: Case, said: Sequence[str]) -> Case:
    """`case` with its simulated user's messages as its own words, numbered from the first."""
    if not (case.simulated_user and said):
        return case
    return structs.replace(case, input=said[0], wordings=list(said[1:]))


def readable(text: str) -> str:
    """`text` with its slots written as in a template: {{ input }}."""
    return text.replace(_SPACE, " ")


def has_slot(text: str) -> bool:
    return bool(_SLOT.search(text))


def is_only_slots(text: str) -> bool:
    return not _SLOT.sub("", text).strip()


def as_tool(written: dict[str, Any]) -> Tool:
    """A request's tool. All that it holds besides a name and description counts as its schema."""
    fields = written.get("function") or written
    rest = {key: value for key, value in fields.items() if key not in ("name", "description")}
    return Tool(_tool_name(written), fields.get("description"), rest)


def written_like(tool: Tool, written: dict[str, Any]) -> dict[str, Any]:
    """Undo `as_tool`, for a tool that was read from `written` and may have changed since."""
    if tool == as_tool(written):
        return written
    named = {"name": tool.name} if "name" in (written.get("function") or written) else {}
    described = {} if tool.description is None else {"description": tool.description}
    fields = named | described | (tool.parameters or {})
    return written | {"function": fields} if written.get("function") else fields


def _tool_name(written: dict[str, Any]) -> str:
    return str((written.get("function") or written).get("name") or written.get("type"))


@lru_cache(maxsize=256)
def _terms(wording: tuple[str, ...]) -> frozenset[str]:
    return frozenset(terms(" ".join(wording)))


def _own_words(case: Case, earlier: Sequence[Call]) -> dict[str, str]:
    """The texts that come from the case or from the model, by the names of their slots."""
    values = {"input": case.input, "context": case.context}
    for number, step in enumerate([*case.steps(), *case.reworded()][1:], 2):
        values |= {f"input {number}": step.input, f"context {number}": step.context}
    values |= {f"history {n}": message_text(said) for n, said in enumerate(case.history, 1)}
    values |= {f"reply {n}": call.reply.text for n, call in enumerate(earlier, 1)}
    named = case.vars | values
    return {k: v.strip() for k, v in named.items() if isinstance(v, str) and v.strip()}


def _with_slots(text: str, values: Mapping[str, str], shortest: int) -> str:
    names: dict[str, str] = {}
    for name, value in values.items():
        if len(value) >= shortest and value in text:
            names.setdefault(value, name)
    if not names:
        return text

    def slot(found: re.Match[str]) -> str:
        start, end = found.span()
        if _inside_word(text, start) or _inside_word(text, end):
            return found[0]
        return f"{{{{{_SPACE}{names[found[0]]}{_SPACE}}}}}"

    return re.sub("|".join(map(re.escape, sorted(names, key=len, reverse=True))), slot, text)


def _inside_word(text: str, at: int) -> bool:
    around = text[max(0, at - 1) : at + 1]
    return len(around) == 2 and around.isascii() and around.isalnum()


def _with_texts(message: Message, texts: Mapping[int, str]) -> Message:
    content = message.get("content")
    if not isinstance(content, list):
        return {**message, "content": texts[0]}
    parts, position = [], 0
    for part in content:
        if not isinstance(part.get("text"), str):
            parts.append(part)
            continue
        if text := texts.get(position, part["text"]):
            parts.append(part | {"text": text})
        position += 1
    return {**message, "content": parts}
