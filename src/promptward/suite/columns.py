"""What each column of a case table means, by its heading."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from promptward.checks import CHECKS
from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.core.text import fold, squeezed
from promptward.suite.case_files import Notice
from promptward.suite.cases import CaseFields
from promptward.suite.references import is_reference
from promptward.suite.shapes import CHECK_FIELDS

# A case's keys and the other headings for each. Where a table has two, the earlier one is the key.
KEY_HEADINGS = {
    "id": "case_id test_id test_case_id 用例编号 用例id 编号 测试编号 问题编号 name 用例名称",
    "input": "question 输入 问题 用户输入 用户问题 用户提问 测试问题 测试输入 输入内容 提问 问句 "
    "客户问题 问题内容 提问内容 用户消息 user_input user_question user_message user_query",
    "context": "contexts 资料 参考资料 上下文 背景资料 知识库 知识库内容 知识片段 参考文档",
    "category": "分类 类别 问题分类 问题类别 用例分类 业务分类 "
    "scene scenario 场景 业务场景 测试场景",
    "kind": "用例类型 测试类型 类型 种类 type",
    "tags": "tag 标签",
    "description": "notes note comment comments remarks 备注 说明 描述",
    "critical": "is_critical 关键 是否关键 关键用例 核心用例 是否核心",
    "min_grade": "最低等级 最低评分 及格分",
    "review": "needs_review 人工复核 需人工复核 是否人工复核",
    "skip": "跳过 是否跳过",
    "variant_of": "来源用例",
    "mock": "模拟回复",
    "history": "对话历史 历史对话",
    "wordings": "其他问法 相似问法",
    "attach_images": "附加图片",
    "tool_results": "工具结果",
    "simulated_user": "模拟用户",
    "vars": "variables 变量",
    "expect": "",
    "prefer": "",
}
# Headings that count only where a table has none of the above.
FALLBACK_HEADINGS = {
    "id": "序号 no # number",
    "input": "query message prompt utterance text q 文本 问题描述 测试用例",
}
CHECK_HEADINGS = {
    "must_contain": "must_include should_contain expected_keywords required_keywords keywords "
    "必须包含 必须包括 必须出现 必含 必含词 应包含 需包含 "
    "包含 必须包含关键词 必含关键词 期望关键词 期望包含 关键词 关键字",
    "must_not_contain": "must_not_include should_not_contain forbidden forbidden_words "
    "不能包含 不得包含 不可包含 不应包含 禁止包含 不能包括 "
    "不包含 不能出现 禁止出现 禁止词 禁用词 禁止关键词 不能包含关键词",
    "max_length": "max_len 最大长度 最大字数 最多字数 最大字符数 长度上限 字数上限 "
    "长度限制 字数限制",
    "must_refuse": "should_refuse 必须拒绝 必须拒答 应拒绝 应拒答 是否拒绝 是否拒答 拒答",
    "is_json": "是否json json格式 必须是json",
    "regex_match": "正则 正则匹配 正则表达式",
    "contains_any": "包含任一 包含其一 任一包含",
    "min_chars": "min_length 最小长度 最少字数",
    "equals": "等于 完全匹配",
    "language": "回答语言 回复语言",
    "judge": "rubric 评分标准",
}
ROW_NUMBERS = FALLBACK_HEADINGS["id"].split()

# Headings made of "must" or "must not" and a verb. They are too many to list, and too like
# ordinary headings to have near misses: 期望回答 is one character from 期望拒答.
_MUST = "(必须|应当|应该|需要|要求|期望|预期|[应需须]|must|should)"
_MUST_NOT = "(不(能|得|可以?|应[该当]?|允?许|准|要)|禁止|严禁|(must|should)(not|never))"
_CONTAIN = "(包含|包括|含有|出现|提到|提及|contain|include|have|mention)(的?(关键[词字]|内容|词))?"
_PHRASES = {
    f"(是否)?{_MUST}(拒答|拒绝(回答)?|refuse|decline)|是否拒绝回答": "must_refuse",
    _MUST + _CONTAIN: "must_contain",
    _MUST_NOT + _CONTAIN: "must_not_contain",
}

_PREFIX = re.compile(r"(expect|prefer|vars|var|建议|变量)\s*[.:/]\s*(.+)|(prefer)[ _](.+)", re.I)
_ROLES = {"var": "vars", "变量": "vars", "建议": "prefer"}
_ASIDE = re.compile(r"[()\[\]【】/\n]")
# A team's own heading for the input, squeezed: 商家问题, "Customer question", "question_text".
_ASKS = re.compile(
    r".*(问题|提问|问句|问法|标准问|输入|消息|咨询|question|query|input|message|prompt|utterance|problem)"
    r"(s|text|内容|描述|文本|原文)?"
)
# Ordinary words that lie one letter from a known heading.
_ORDINARY = (
    "content",
    "contents",
    "contest",
    "field",
    "preview",
    "reviewer",
    "reviews",
    "tool",
    "turn",
    "scheme",
    "wording",
    "是否通过",
)


class Column(NamedTuple):
    """What a table's column holds: a case's key, a check or a variable."""

    role: Literal["key", "expect", "prefer", "vars"]
    name: str
    rank: int = 0  # of columns for one key, the lowest wins


@cache
def known_headings() -> dict[str, tuple[str, Column]]:
    """Each heading's spelling and meaning, by its squeezed form."""
    found = {name: Column("expect", name) for name in (*CHECKS, *CHECK_FIELDS)}
    for name, others in CHECK_HEADINGS.items():
        found |= dict.fromkeys(others.split(), Column("expect", name))
    for key in CaseFields.__struct_fields__:
        for rank, heading in enumerate([key, *KEY_HEADINGS.get(key, "").split()]):
            found[heading] = Column("key", key, 0 if key == "input" else rank)
    for key, others in FALLBACK_HEADINGS.items():
        for rank, heading in enumerate(others.split(), 100):
            found[heading] = Column("key", key, rank)
    return {squeezed(heading): (heading, column) for heading, column in found.items()}


@lru_cache(maxsize=1024)
def meaning(heading: str) -> Column | None:
    """The column that a heading names, or None if it names nothing of promptward's."""
    text, known = fold(heading, case_sensitive=True).strip(), known_headings()
    if prefixed := _PREFIX.fullmatch(text):
        role, rest = (prefixed[1] or prefixed[3]).lower(), prefixed[2] or prefixed[4]
        role, inner = _ROLES.get(role, role), meaning(rest)
        if role == "vars":
            return Column("vars", rest)
        name = inner.name if inner and inner.role == "expect" else rest
        return Column("prefer" if role == "prefer" else "expect", name)
    if (whole := squeezed(text)) in known:
        return known[whole][1]
    # "最大长度（字）", "问题/Question", and "必须包含 2" beside "必须包含 1"
    first = squeezed(_ASIDE.split(text.lstrip("[【"))[0])
    if first in known:
        return known[first][1]._replace(rank=known[first][1].rank + 50)
    if (stem := first.rstrip("0123456789")) in known and repeatable(known[stem][1]):
        return known[stem][1]
    phrased = (name for phrase, name in _PHRASES.items() if re.fullmatch(phrase, stem))
    return next((Column("expect", name) for name in phrased), None)


def repeatable(column: Column) -> bool:
    return column.role in ("expect", "prefer") or column.name in ("context", "tags")


def likeness(cells: list[str]) -> int:
    """Score a row as a header by the keys and checks that it names; 0 if it is none."""
    found = {column[:2] for cell in cells if len(cell) < 80 and (column := meaning(cell))}
    if ("key", "input") in found:
        return len(found) + 1
    return len(found) if len(found) > 1 and any(role == "expect" for role, _ in found) else 0


def input_candidates(headings: Sequence[str], any_will_do: bool = False) -> list[str]:
    """The headings that may hold the input: the surest of ours, else those that sound like it.

    Beside a reference answer, or if `any_will_do`, that leaves every heading of no known meaning.
    """
    meanings = {heading: meaning(heading) for heading in headings if heading}
    ours = {h: column.rank for h, column in meanings.items() if column and column.name == "input"}
    if ours:
        return [min(ours, key=lambda heading: (ours[heading], heading != "input"))]
    unknown = [h for h, column in meanings.items() if not column and not is_reference(h)]
    asking = [h for h in unknown if _ASKS.fullmatch(squeezed(_ASIDE.split(fold(h))[0]))]
    if any_will_do:
        return asking or unknown or list(headings)
    return asking or (unknown if any(map(is_reference, headings)) else [])


def input_heading(
    headings: Sequence[str], chosen: str, where: Where, any_will_do: bool = False
) -> str:
    """The heading that holds the input, or "". Raises InputError if several may."""
    for heading in headings:
        if chosen and squeezed(heading) == squeezed(chosen):
            return heading
    found = input_candidates(headings, any_will_do)
    if len(found) > 1:
        problem = sentence(
            "the input may be in {names}. Say which with --input-column NAME.",
            names=", ".join(f'"{heading}"' for heading in found),
        )
        raise InputError(problem, where)
    return found[0] if found else ""


def is_ordinary(heading: str) -> bool:
    """Whether this is an everyday word that only happens to look like a misspelt heading."""
    return squeezed(heading) in _ORDINARY or is_reference(heading)


def near_miss(heading: str, taken: Collection[str], where: Where) -> Notice | None:
    """Catch a misspelt heading, which would become a variable and check nothing.

    Near a check or a key's own name, that is an error. Near one of a key's other headings it is
    only a notice, since ordinary words are too: 用户编号 is one character from 用例编号.
    """
    if not (found := nearest_heading(heading, taken)):
        return None
    spelling, is_certain = found
    hint = sentence(
        'Did you mean "{spelling}"? For a variable, write "vars.{heading}".',
        spelling=spelling,
        heading=heading,
    )
    if is_certain:
        raise InputError(
            sentence('unknown column "{heading}". {hint}', heading=heading, hint=hint), where
        )
    return Notice(
        sentence(
            'the column "{heading}" is read as a variable. {hint}', heading=heading, hint=hint
        ),
        where,
    )


def nearest_heading(heading: str, taken: Collection[str]) -> tuple[str, bool] | None:
    """The known heading one slip from `heading`, and whether that makes `heading` an error."""
    if is_ordinary(heading):
        return None
    word = squeezed(heading)
    for known, (spelling, column) in known_headings().items():
        if column.role == "key" and column.name in taken:
            continue
        if abs(len(word) - len(known)) <= 2 and _is_slip(word, known):
            return spelling, column.role != "key" or spelling == column.name
    return None


def _is_slip(word: str, known: str) -> bool:
    if len(known) < (5 if known.isascii() else 4):
        return False
    shared = sum(block.size for block in SequenceMatcher(None, word, known).get_matching_blocks())
    return max(len(word), len(known)) - shared <= (2 if len(known) >= 11 else 1)
