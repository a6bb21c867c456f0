"""Personal data, replaced by marks such as [PHONE]."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from string import Template
from typing import Any

from msgspec import structs

from promptward.core.arguments import as_text
from promptward.core.call import ToolCall
from promptward.core.message import Message, message_text
from promptward.core.sentence import sentence
from promptward.core.traffic import Exchange, ToolUse
from promptward.traffic.logs.messages import parsed
from promptward.traffic.logs.names import Mention, NameFinder

# One character for one, so that a match's place holds for the original too.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_HALF_WIDTH |= dict.fromkeys(map(ord, "\u3000\u00a0\u2009\u202f\u200b\u2060"), ord(" "))
_HALF_WIDTH |= dict.fromkeys(map(ord, "‐‑‒–—−"), ord("-"))
_SPOKEN = str.maketrans("零〇幺一二三四五六七八九", "001123456789")

_KNOWN = tomllib.loads(Path(__file__).with_name("personal_data.toml").read_text("utf-8"))
_RULES = [
    (kind, re.compile(Template(pattern).substitute(_KNOWN["parts"]), re.ASCII | re.IGNORECASE))
    for kind, pattern in _KNOWN["rules"]
]
_SUSPECT = re.compile(Template(_KNOWN["suspect"]).substitute(_KNOWN["parts"]))
_HOTLINE = re.compile(r"[48]00\d{7}")
_MOST_PEOPLE = 200  # that are looked for throughout one exchange
_MARK = re.compile(r"\[[A-Z]+(?:_\d+)?\]")
# Keys in JSON whose whole value is a name or an address.
_PERSONAL_KEY = re.compile(
    "(?P<NAME>(first|last|full|customer|contact|recipient)_?name|姓名|收件人|收货人|联系人)"
    "|(?P<ADDRESS>(shipping|billing|delivery|home|street)_?address|street|收货地址|住址)",
    re.IGNORECASE,
)


class Masker:
    """Masks personal data, except values in `public`, such as a prompt's own hotline.

    Names and street addresses are masked only with a `finder`.
    """

    def __init__(self, public: str = "", finder: NameFinder | None = None) -> None:
        self._public_text = public
        self._find = finder and lru_cache(maxsize=1024)(finder.spans)
        self._people: dict[str, str] = {}  # the kind of each name and address in this exchange
        self._public = {value for _, _, _, value in _found(public)}
        self._marks: dict[str, dict[str, int]] = {}  # by kind, each value's number
        self.count = 0

    def caveats(self) -> list[str]:
        """What a user must be told is not masked."""
        if self._find:
            return []
        return [sentence("Names and street addresses are not masked: see --mask-names.")]

    def exchange(self, exchange: Exchange) -> Exchange:
        """The masked exchange. A value has one mark throughout; a second phone is [PHONE_2]."""
        self._marks, self._people = {}, {}
        if self._find:
            self._exchange(exchange)  # a name that is found anywhere is then masked everywhere
        return self._exchange(exchange)

    def _exchange(self, exchange: Exchange) -> Exchange:
        return structs.replace(
            exchange,
            input=self.text(exchange.input),
            history=list(map(self._message, exchange.history)),
            context=exchange.context and self.text(exchange.context),
            vars=self._data(exchange.vars),
            tools=list(map(self._tool_use, exchange.tools)),
            output=exchange.output and self.text(exchange.output),
            system=self.text(exchange.system),
        )

    def alone(self, text: str) -> str:
        """Mask a text that belongs to no exchange, numbering its marks afresh."""
        self._marks, self._people = {}, {}
        return self.text(text)

    def text(self, text: str) -> str:
        """Mask a text. JSON is masked value by value, so that its escapes hide nothing."""
        if not (self._find or _SUSPECT.search(text) or "\\u" in text):
            return text
        if (data := parsed(text)) is not text:
            with suppress(RecursionError):
                masked = self._data(data)
                return text if masked == data else as_text(masked)
        return self._without_names(self._prose(text))

    def _without_names(self, text: str, key: str = "") -> str:
        """Mask the names and addresses in a text whose numbers are masked."""
        if not self._find:
            return text
        unmarked = _MARK.sub(lambda mark: ";".ljust(len(mark[0])), text)
        spans = list(self._find(unmarked))
        if (whole := _PERSONAL_KEY.fullmatch(key)) and text.strip() and unmarked == text:
            spans = [Mention(0, len(text), str(whole.lastgroup))]
        for start, end, kind in spans:
            if end - start > 1 and len(self._people) < _MOST_PEOPLE:  # a lone 王 is in other words
                self._people.setdefault(text[start:end], kind)
        for value, kind in self._people.items():
            spans += [Mention(*place, kind) for place in _places(value, unmarked)]
        parts, done = [], 0
        for start, end, kind in sorted(spans, key=lambda span: (span.start, -span.end)):
            value = text[start:end]
            if end > done and not (len(value) > 1 and _places(value, self._public_text)):
                parts += [text[done:start], self._mark(kind, value.casefold())]
                done = end
        return "".join([*parts, text[done:]])

    def _prose(self, text: str, cue: str = "") -> str:
        parts, done = [], len(cue)
        text = cue + text
        for start, end, kind, value in sorted(_found(text)):
            if value not in self._public and start >= done:
                parts += [text[done:start], self._mark(kind, value)]
                done = end
        return "".join([*parts, text[done:]])

    def _mark(self, kind: str, value: str) -> str:
        numbers = self._marks.setdefault(kind, {})
        if value not in numbers:
            numbers[value] = len(numbers) + 1
            self.count += 1
        number = numbers[value]
        return f"[{kind}]" if number == 1 else f"[{kind}_{number}]"

    def _data(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {self._prose(name): self._data(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._data(item, key) for item in value]
        if isinstance(value, str) and parsed(value) is not value:
            return self.text(value)
        if isinstance(value, str | int):
            masked = self._prose(str(value), f"{key}: " if key.isidentifier() else "")
            masked = self._without_names(masked, key) if isinstance(value, str) else masked
            return value if masked == str(value) else masked
        return value

    def _tool_use(self, use: ToolUse) -> ToolUse:
        call = ToolCall(use.call.id, use.call.name, self.text(use.call.arguments))
        return ToolUse(call, use.result and self.text(use.result))

    def _message(self, message: Message) -> Message:
        masked = message | {"content": self.text(message_text(message))}
        if calls := message.get("tool_calls"):
            masked["tool_calls"] = [c | {"function": self._function(c["function"])} for c in calls]
        return masked

    def _function(self, function: Any) -> Any:
        return function | {"arguments": self.text(function["arguments"])}


def _places(value: str, text: str) -> list[tuple[int, int]]:
    """Where `value` stands in `text`, other than inside an English word."""
    if value not in text:
        return []
    whole = f"(?<![A-Za-z]){re.escape(value)}(?![A-Za-z])" if value.isascii() else re.escape(value)
    return [found.span() for found in re.finditer(whole, text)]


def _found(text: str) -> Iterator[tuple[int, int, str, str]]:
    """The start, end, kind and unspaced value of each piece of personal data in `text`."""
    if not _SUSPECT.search(text):
        return
    text = text.translate(_HALF_WIDTH)
    for kind, rule in _RULES:
        matches = [match.span(rule.groups) for match in rule.finditer(text)]
        parts, done = [], 0
        for start, end in matches:
            value = re.sub(r"[^\w@]", "", text[start:end]).lower().translate(_SPOKEN)
            if kind != "PHONE":
                yield start, end, kind, value
            elif not _HOTLINE.fullmatch(value):
                yield start, end, kind, value[-10:]  # with or without its country's code
            parts += [text[done:start], "\0" * (end - start)]
            done = end
        text = "".join([*parts, text[done:]])
