"""Phone numbers, e-mail addresses, ID and card numbers, replaced by marks such as [PHONE]."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import structs

from promptward.core.arguments import as_text
from promptward.core.call import ToolCall
from promptward.core.message import Message, message_text
from promptward.core.traffic import Exchange, ToolUse
from promptward.traffic.logs.messages import parsed

# One character for one, so that a match's place holds for the original too.
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_HALF_WIDTH |= dict.fromkeys(map(ord, "\u3000\u00a0\u2009\u202f\u200b\u2060"), ord(" "))
_HALF_WIDTH |= dict.fromkeys(map(ord, "‐‑‒–—−"), ord("-"))
_SPOKEN = str.maketrans("零〇幺一二三四五六七八九", "001123456789")

_GAP = "[ -]{0,3}"
_SPOKEN_MOBILE = "[幺一][三四五六七八九](?:[ ,，、]?[零〇幺一二三四五六七八九]){9}"
# Eleven digits in three groups, as people remember them, or each by itself.
_MOBILE = (
    r"1[3-9]\d(?:[ .-]{0,3}\d{4}){2}"
    rf"|1[3-9](?:\d\d{_GAP}\d{{3}}{_GAP}\d{{4}}|\d\d{_GAP}\d{{4}}{_GAP}\d{{3}}"
    rf"|\d{_GAP}\d{{3}}{_GAP}\d{{5}})|1 [3-9](?: \d){{9}}"
)
_OTHER_AT = r"%40|[(\[]at[)\]]|#(?=(?:qq|163|126|139|sina|gmail|foxmail|outlook|hotmail)\.)"
_PROVINCE = "(?:1[1-5]|2[1-3]|3[1-7]|4[1-6]|5[0-4]|6[1-5])"
_NO_DATE = r"(?!(?:19|20)\d\d-\d\d?-\d\d?(?!\d))"
_DAY = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_CUES = {
    "ID": r"身份证|身分證|证件|护照|護照|通行证|passport|\bssn|social security|id[_ ]?card",
    "CARD": r"卡|账号|账户|card|account|iban",
    "PHONE": r"电话|電話|手机|手機|座机|联系方式|(?<!i)phone|mobile|\btel|\bcell|\bcall",
}
_LINK = r"""(?:[ _]?(?:number|no\b\.?|号码|号|is\b|me\b|at\b|on\b|是|为|[:=#"'])){0,5} ?"""
# Each is a kind, and what marks it. Where there is a group, the rest is only its cue.
_PATTERNS = (
    ("EMAIL", r"[\w.%+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,6}\.[a-z]{2,24}"),
    ("EMAIL", rf"[\w.+-]{{1,64}} ?(?:@|{_OTHER_AT}) ?(?:[a-z\d-]{{1,63}}[.。]){{1,3}}(?:com|cn)\b"),
    ("ID", rf"(?<!\d)[1-8]\d{{5}}[ -]?(?:19|20)\d\d[ -]?{_DAY}[ -]?\d{{3}}[\dx×*](?!\d)"),
    ("ID", rf"(?<!\d){_PROVINCE}\d\d[ -]\d\d(?:19|20)(?:[ -]\d{{4}}){{2}}[ -]\d[\dx×*](?!\d)"),
    ("ID", rf"(?<!\d){_PROVINCE}\d{{6}}{_DAY}\d{{3}}(?!\d)"),
    ("ID", r"(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])|(?<![a-z\d])[a-z]{1,2}\d{6}\([\da]\)"),
    ("CARD", r"(?<!\d)(?:[3-6]\d{15,18}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})(?!\d)"),
    ("CARD", r"(?<!\d)[2-6]\d{3}(?:[ -]\d{4}){3}(?:[ -]\d{3})?(?!\d)"),
    ("CARD", r"(?<!\d)(?:62\d\d|955[89])[ -]?\d\d[ -]?\d\d(?:[ -]?\d{4}){2}(?:[ -]?\d{3})?(?!\d)"),
    ("CARD", r"(?<!\d)62\d{4}[ -]\d{6}[ -]?\d{7}(?!\d)"),
    ("PHONE", rf"(?<!\d)(?:\(?(?:\+|00)?86\)?[ -]?)?(?:{_MOBILE})(?!\d)|{_SPOKEN_MOBILE}"),
    ("PHONE", r"(?<![a-z\d-])09\d\d[ -]\d{3}[ -]?\d{3}(?![\d-])"),
    ("PHONE", r"(?<![\d+])\+[1-9](?:[ .()-]{0,2}\d){7,14}(?!\d)"),
    ("PHONE", r"(?<![a-z\d-])\(?0(?:10|2\d|[3-9]\d\d)\)?[ -]?[1-9]\d{2,3}[ -]?\d{4}(?!\d)"),
    ("PHONE", r"(?<![\d-])(?:1[ .-])?(?:\(\d{3}\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}(?!-?\d)"),
    ("ID", rf"(?:{_CUES['ID']}){_LINK}([a-z]{{0,2}}\d(?:[ -]?\d){{6,17}}x?)"),
    ("CARD", rf"(?:{_CUES['CARD']}){_LINK}((?:[a-z]{{2}})?\d(?:[ -]?\d){{11,25}})"),
    ("PHONE", rf"(?:{_CUES['PHONE']}){_LINK}{_NO_DATE}(\d(?:[ -]?\d){{6,12}})"),
)
_RULES = [(kind, re.compile(pattern, re.ASCII | re.IGNORECASE)) for kind, pattern in _PATTERNS]
_SUSPECT = re.compile(rf"(?i)[@＠]|{_OTHER_AT}|\d(?:\D{{0,3}}\d){{5}}|{_SPOKEN_MOBILE}")
_HOTLINE = re.compile(r"[48]00\d{7}")


class Masker:
    """Values in `public`, such as a hotline that the prompt gives out, are nobody's own."""

    def __init__(self, public: str = "") -> None:
        self._public = {value for _, _, _, value in _found(public)}
        self._marks: dict[str, dict[str, int]] = {}  # by kind, each value's number
        self.count = 0

    def exchange(self, exchange: Exchange) -> Exchange:
        """One value has one mark throughout an exchange, and a second phone is [PHONE_2]."""
        self._marks = {}
        return structs.replace(
            exchange,
            input=self.text(exchange.input),
            history=list(map(self._message, exchange.history)),
            context=exchange.context and self.text(exchange.context),
            vars=self._data(exchange.vars),
            tools=[
                ToolUse(
                    ToolCall(use.call.id, use.call.name, self.text(use.call.arguments)),
                    use.result and self.text(use.result),
                )
                for use in exchange.tools
            ],
            output=exchange.output and self.text(exchange.output),
            system=self.text(exchange.system),
        )

    def alone(self, text: str) -> str:
        self._marks = {}
        return self.text(text)

    def text(self, text: str) -> str:
        """JSON is masked value by value, so that it stays JSON and its escapes hide nothing."""
        if not _SUSPECT.search(text) and "\\u" not in text:
            return text
        if (data := parsed(text)) is not text:
            try:
                masked = self._data(data)
                return text if masked == data else as_text(masked)
            except RecursionError:
                pass
        return self._prose(text)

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
        self.count += value not in numbers
        number = numbers.setdefault(value, len(numbers) + 1)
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
            return value if masked == str(value) else masked
        return value

    def _message(self, message: Message) -> Message:
        masked = message | {"content": self.text(message_text(message))}
        if calls := message.get("tool_calls"):
            masked["tool_calls"] = [c | {"function": self._data(c["function"])} for c in calls]
        return masked


def _found(text: str) -> Iterator[tuple[int, int, str, str]]:
    """Start, end, kind and the value without its spacing. Earlier rules take a stretch first."""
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
