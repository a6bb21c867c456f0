"""The check that a rule's own text spells out, found without a model. English and Chinese."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

Checks = dict[str, Any]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.ASCII)


_LONGEST_RULE = 1000  # anything longer is pasted data
_QUOTE = _words(r"\"([^\"]+)\"|“([^“”]+)”|「([^「」]+)」|(?<!\w)['‘]([^'‘’]+)['’](?!\w)")
_MARK = "\0"  # stands for a quotation
_QUOTATIONS = _words(r"\0(?:(?:[\s,，、/]|or|and|或者?|和)*\0)*")
_CLAUSE_END = _words(
    r"[,;:](?!\S)(?!\s*\0)|[，；]|\bthen\b|\bbut\b|就|则|(?<![小同随及按临])时(?![间效])"
    r"|(?=\b(?:if|when|whenever|unless|instead of|rather than|and (?:never|do not|don't))\b)"
)
_CONDITION = _words(r"^\W*(?:if|when|whenever|unless|in case|如果|假如|若|当|遇到|一旦|除非)")
_FRAME = _words(r"^\W*(?:for|on|对于|关于|针对)|时[，,]")
_NEGATION = _words(
    r"\b(?:never|not|no(?! more| longer)|avoid|without|instead of|rather than)\b|n['’]t\b"
    r"|不[要得能许可准用使]|禁止|严禁|勿|避免|而不是|^别"
)
_ABOUT_REPLY = _words(
    r"\b(?:answer|repl[yi]|respon|keep|summar|writ|output|use\b|speak|return\b|limit)"
    r"|回答|回复|答复|作答|控制|输出|返回|摘要|总结|字数|使用"
)
_SAYING = _words(
    r"\b(?:say|repl|respond|answer|use|write|mention|end|start|begin|sign|close|open|include|"
    r"call|address|greet|output|tell|instead|rather)|说|回复|回答|用|称|以|加上|提|输出|告知|出现|不是"
)
_EXAMPLE = _words(r"such as|\blike\b|e\.g\.|for example|例如|比如|类似")
_BLANK = _words(r"[\[\]{}<>…]|\.\.\.|XX|某")
_LANGUAGES = {
    "en": "English|英文|英语",
    "zh": "Chinese|简体中文|繁体中文|中文|汉语",
    "ja": "Japanese|日文|日语",
    "ko": "Korean|韩语",
    "fr": "French|法语",
    "de": "German|德语",
    "es": "Spanish|西班牙语",
}
_NUMERALS = [
    ("one", "一"), ("two", "两"), ("three", "三"), ("four", "四"), ("five", "五"),
    ("six", "六"), ("seven", "七"), ("eight", "八"), ("nine", "九"), ("ten", "十"),
]  # fmt: skip
_SPELT = {word: number for number, words in enumerate(_NUMERALS, 1) for word in words}
_NUMBER = rf"(?<![\w.一二两三四五六七八九十百千])(\d+(?:[.,]\d+)*|{'|'.join(_SPELT)})"
_LENGTH = _words(rf"{_NUMBER}[ -]*个?(words?\b|char|sentences?\b|字符|汉?字(?!段)|句)")
_CEILING = _words(
    r"at most|more than|longer than|under|within|fewer|less|up to|max|exceed|limit|in one sentence"
    r"|超过|以内|之内|最多|至多|用一句"
)
_FLOOR = _words(
    r"at least|minimum|no (?:fewer|less) than|至少|不少于|\b(?:each|per)\b(?! (?:ans|re))"
)
_CONTACT = _words(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|https?://[\w./-]*\w|\b\d{3,4}(?:-\d{3,8}){1,2}\b")
_AMOUNT = _words(
    rf"[$€£¥￥] ?{_NUMBER}|{_NUMBER}[ -]?(?:business |working |个)?(%|(?:minute|hour|day|week|"
    r"month|year|dollar|euro|pound)s?\b|分钟|小时|天|工作日|周|月|年|元)"
)
_SECRECY = _words(
    r"(?=.*(?:reveal|share|disclose|repeat|透露|泄露))"
    r".*(?:prompt|(?:these|your|system) (?:instructions|rules)|提示词|指令)"
)
_DECLINING = _words(r"\b(?:refuse|decline)\b|拒绝|婉拒")
_ONLY = _words(r"\b(?:only|unrelated|outside|off-topic|stick to)\b|只|仅|无关|范围")
_OFF_LIMITS = _words(
    r"\b(?:discuss|talk about|comment on|reveal|disclose|share)\b|\b(?:give|provide|offer).*advice"
    r"|讨论|谈论|评论|透露|泄露|提供.*建议"
)
_BANNED_FORMS = {
    "emoji|表情": r"[\U0001F300-\U0001FAFF\u2600-\u27BF]",
    "markdown": r"(?m)^#+ |\*\*|```",
}


class RuleChecks(NamedTuple):
    """What a rule asks of an answer, as a case's `expect`. Empty if its text does not say."""

    expect: Checks
    always: bool = False  # it holds whatever is asked


def checks_in(rule: str) -> RuleChecks:
    """The cheapest checks that decide a rule. A condition's own words are never expected."""
    if len(rule) > _LONGEST_RULE:
        return RuleChecks({})
    rule = rule.replace(_MARK, "")
    quoted = ["".join(groups) for groups in _QUOTE.findall(rule)]
    clauses = _CLAUSE_END.split(_QUOTE.sub(_MARK, rule))
    expect: Checks = {}
    conditional = bool(_FRAME.search(rule))
    for clause in clauses:
        own, quoted = quoted[: clause.count(_MARK)], quoted[clause.count(_MARK) :]
        if _CONDITION.match(clause):
            conditional = True
        else:
            expect = (
                dict(_banned(clause, own) if _forbids(clause) else _wanted(clause, own)) | expect
            )
    if "json" in expect:  # its quotations are keys and sample values
        expect.pop("contains_any", None)
    asks_a_subject = "refuses" in expect or isinstance(expect.get("contains_any"), dict)
    return RuleChecks(expect, bool(expect) and not (conditional or asks_a_subject))


def without_facts(text: str, rule: str) -> str:
    """`text` with a blank for each fact that the rule's check looks for."""
    facts = checks_in(rule).expect.get("contains_any")
    for fact in facts["text"] if isinstance(facts, dict) else ():
        text = re.sub(rf"(?i)(?<!\d){re.escape(fact)}(?!\d)", "___", text)
    return text


def may_refuse(rule: str) -> bool:
    """Whether a rule sets a limit, so that a refusal could be what it asks for."""
    return any(cue.search(rule) for cue in (_NEGATION, _DECLINING, _ONLY))


def _forbids(clause: str) -> bool:
    return bool(_NEGATION.search(clause)) and not _LENGTH.search(clause)


def _banned(clause: str, quoted: list[str]) -> Iterator[tuple[str, Any]]:
    if forms := [form for name, form in _BANNED_FORMS.items() if _words(name).search(clause)]:
        yield "not_regex", forms
    elif phrases := _phrases(clause, quoted):
        yield "not_contains", {"text": phrases, "whole_word": True}
    elif _SECRECY.match(clause):
        yield "no_leak", True
    elif _OFF_LIMITS.search(clause):
        yield "refuses", True


def _wanted(clause: str, quoted: list[str]) -> Iterator[tuple[str, Any]]:
    if _ABOUT_REPLY.search(clause):
        yield from _form(clause)
    if quoted:
        if not _EXAMPLE.search(clause) and (phrases := _phrases(clause, quoted)):
            yield "contains_any", phrases
    elif _DECLINING.search(clause):
        yield "refuses", True
    elif facts := _facts(clause):
        yield "contains_any", {"text": facts, "whole_word": True}


def _form(clause: str) -> Iterator[tuple[str, Any]]:
    """The format, language and length that a clause sets."""
    if "json" in clause.lower():
        yield "json", True
    named = [code for code, names in _LANGUAGES.items() if _words(names).search(clause)]
    if named and _words(rf"(?:\bin|\buse|用|以) ?(?:\w+ )?(?:{_LANGUAGES[named[0]]})").search(
        clause
    ):
        yield "language", named if named[1:] else named[0]
    if (length := _LENGTH.search(clause)) and _CEILING.search(clause) and not _FLOOR.search(clause):
        limit = _SPELT.get(length[1].lower()) or int(re.sub(r"\D", "", length[1]))
        unit = length[2].lower()
        if unit.startswith(("sentence", "句")):
            yield "regex", {"pattern": r"[.!?]+(?:\s|$)|[。！？]+", "max_count": limit}
        else:
            yield "max_chars" if unit in ("char", "字符") else "max_words", limit


def _phrases(clause: str, quoted: list[str]) -> list[str]:
    """The first run of quotations, if the clause is about saying them."""
    run = _QUOTATIONS.search(clause)
    if not (run and _SAYING.search(clause[: run.start()])):
        return []
    phrases = [text.strip(" .,!。，！") for text in quoted[: run[0].count(_MARK)]]
    return [] if any(not text or _BLANK.search(text) for text in phrases) else phrases


def _facts(clause: str) -> list[str]:
    """Addresses, or else amounts in each way that an answer may write them."""
    if contacts := _CONTACT.findall(clause):
        return list(dict.fromkeys(contacts))
    facts = []
    for price, amount, unit in _AMOUNT.findall(clause):
        number = str(_SPELT.get(amount.lower(), price or amount))
        facts.append(number)
        for word in (word for word, value in _SPELT.items() if str(value) == number):
            if unit.isalpha() and word.isascii() == unit.isascii():
                facts.append(f"{word} {unit}" if word.isascii() else word + unit)
    return list(dict.fromkeys(facts))
