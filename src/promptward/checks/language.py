"""Which language an answer is written in, by its script and its small words."""

from collections import Counter
from typing import Annotated

import regex

from promptward.checks.base import HOLDS, Check, Context, Finding, Texts, about, fails, fewer, shown
from promptward.checks.function_words import CHINESE_PARTICLES, SCRIPTS
from promptward.checks.json_shape import json_texts
from promptward.core.errors import unknown
from promptward.core.sample import Trace
from promptward.core.sentence import joined, sentence
from promptward.core.text import fold, quote

_READ_CHARACTERS = 20_000
_SMALL_WORDS = {
    script: {code: frozenset(words.split()) for code, words in languages.items()}
    for script, languages in SCRIPTS.items()
}
_ANY_SMALL_WORD = frozenset[str]().union(*(w for s in _SMALL_WORDS.values() for w in s.values()))
CODES = [*(code for languages in SCRIPTS.values() for code in languages), "zh-hans", "zh-hant"]
_SPELLINGS = {
    **dict.fromkeys(("chinese", "中文", "汉语", "cn"), "zh"),
    **dict.fromkeys(("zh-cn", "zh-sg", "简体中文", "简体"), "zh-hans"),
    **dict.fromkeys(("zh-tw", "zh-hk", "繁体中文", "繁體中文", "繁体"), "zh-hant"),
    **dict.fromkeys(("english", "英文", "英语"), "en"),
    **dict.fromkeys(("japanese", "日文", "日语"), "ja"),
}

_NOT_PROSE = regex.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|</?[a-zA-Z][^<>\n]{0,200}>|https?://[!-~]+"
    r"|(?<![!-~])(?=[!-~]*?(?:[a-zA-Z0-9][_@/\\=(][a-zA-Z0-9]|[a-z]\.[a-z]{2}))[!-~]+",
    regex.DOTALL,
)
_IDENTIFIER = regex.compile(r"[a-z][a-zA-Z0-9_.-]*|[A-Z0-9_.-]+|(?:[A-Z][a-z0-9]+){2,}")
_WORD = regex.compile(
    r"(?P<Han>\p{Han})|(?P<Kana>[\p{Hiragana}\p{Katakana}])|(?P<Thai>\p{Thai}{1,4})|"
    + "".join(
        rf"(?P<{script}>\p{{{script}}}(?:'?[\p{{{script}}}\p{{M}}])*)|"
        for script in SCRIPTS
        if script not in ("Han", "Kana", "Thai")
    )
    + r"(?P<other>\p{L}[\p{L}\p{M}]*)"
)


def languages_of(text: str) -> list[str]:
    """The languages that `text` may be in, likeliest first: several when it is too short to tell.

    Empty when it has no words besides code, links and identifiers; ["other"] for an unknown script.
    """
    by_script: dict[str, list[str]] = {}
    found = list(_WORD.finditer(_prose(text)))
    for word in found:
        by_script.setdefault(word.lastgroup or "other", []).append(word[0])
    if 5 * len(by_script.get("Kana", ())) > len(by_script.get("Han", ())):
        by_script["Kana"] += by_script.pop("Han", [])
    if not by_script:
        return []
    ends = {found[0].lastgroup, found[-1].lastgroup}
    script = max(by_script, key=lambda name: _weight(name, by_script[name], ends == {name}))
    if script == "other":
        return ["other"]
    words = [word.lower() for word in by_script[script]]
    hits = Counter[str]()
    for code, small_words in _SMALL_WORDS[script].items():
        hits[code] = sum(word in small_words for word in words)
    best = max(hits.values())
    return [code for code, count in hits.most_common() if count >= 0.8 * best]


def _prose(text: str) -> str:
    if (values := json_texts(text)) is not None:
        text = "\n".join(value for value in values if not _IDENTIFIER.fullmatch(value))
    text = fold(text[:_READ_CHARACTERS], case_sensitive=True).replace("’", "'")
    return _NOT_PROSE.sub(" ", text)


def _weight(script: str, words: list[str], frames: bool) -> float:
    """How much these words count toward a text's language. Names and terms count for little.

    A script that `frames` the text, opening and closing it, is likely quoting the other.
    """
    boost = 1.75 if frames else 1
    if script in ("Han", "Kana"):
        return boost * sum(2 if word in CHINESE_PARTICLES else 0.6 for word in words)
    if script != "Latin":
        return boost * 2 * len(words)
    small = sum(len(word) > 1 and word.lower() in _ANY_SMALL_WORD for word in words)
    plain = sum(word.islower() for word in words) if small else 0
    return boost * (1.5 * small + 0.7 * plain) + 0.25 * len(words)


def chinese_form(text: str) -> str | None:
    """Either zh-hans or zh-hant; None when the characters are common to both."""
    lean = sum(
        bool(character.encode("gb2312", "ignore")) - bool(character.encode("big5", "ignore"))
        for character in regex.findall(r"\p{Han}", _prose(text))
    )
    return "zh-hans" if lean > 0 else "zh-hant" if lean < 0 else None


def _code(written: str) -> str:
    name = written.strip().lower().replace("_", "-")
    for code in (_SPELLINGS.get(name), name, name.partition("-")[0]):
        if code in CODES:
            return code
    raise ValueError(unknown("language", written, CODES))


class Language(Check, frozen=True):
    """The answer is mainly in this language, or one of these.

    Code, links, product names, and JSON keys and identifiers do not count, so `请重启 iPhone Pro`
    is Chinese. An answer with no words, such as `42`, passes; an empty one fails. Languages that
    share a script are told apart by their small words, so `OK` passes as any Latin-script one.
    """

    shorthand = "code"
    example = "language: zh"
    title = "Right language"
    tightening = {"code": fewer}

    code: Annotated[Texts, about(f"One or more of {', '.join(sorted(CODES))}.")]

    def __post_init__(self) -> None:
        for written in self.code:
            _code(written)

    async def check(self, trace: Trace, context: Context) -> Finding:
        wanted = [_code(written) for written in self.code]
        expected = joined(" or ", wanted)
        if not trace.output.strip():
            return (
                HOLDS
                if trace.reply.tool_calls
                else fails(
                    sentence("expected {text}; found {found}", text=expected, found=shown(""))
                )
            )
        found = languages_of(trace.output)
        if found == ["zh"] and "zh" not in wanted:
            form = chinese_form(trace.output)
            found = [form] if form else ["zh", "zh-hans", "zh-hant"]
        if not found or set(found) & set(wanted):
            return HOLDS
        name = "another language" if found == ["other"] or len(found) > 3 else found[0]
        answer = sentence("{language}: {text}", language=name, text=quote(trace.output))
        return fails(sentence("expected {text}; found {found}", text=expected, found=answer))
