"""What the text in one cell of a case table stands for."""

import json
import re
from typing import Any

from promptward.checks import check_traits
from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.core.text import fold, quote
from promptward.files.nodes import Bare, Map
from promptward.suite.shapes import CHECK_FIELDS, asks_for_check

_ONE_KEYWORD = sentence('is read as one keyword. Put | between several, or write one as ["…"].')
_PLACEHOLDERS = ("-", "--", "—", "——", "–", "/", "无", "不限", "n/a", "null", "none", "nan")
_SWITCHES = {
    **dict.fromkeys(("true", "yes", "y", "是", "真", "√", "✓", "✔", "✅"), "true"),
    **dict.fromkeys(("false", "no", "n", "否", "假", "×", "✗", "❌"), "false"),
}
_DIGITS = {"1": "true", "1.0": "true", "0": "false", "0.0": "false"}

# A bar inside {{ }} is a template filter, and "\|" is a bar in a keyword.
_KEYWORD = re.compile(r"(?:\{\{[^{}\n]*\}\}|\\\||[^|｜\n])+")
_QUOTED_LIST = re.compile(r"""\[\s*(\]|["'].*\])""", re.DOTALL)
LIST_START = re.compile(r"""\[\s*(["'{]|Document\()""")
_QUOTE_OR_BRACKET = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[\[\]]""", re.DOTALL)
# A list of texts as it is typed with a Chinese keyboard, or as a word processor leaves it.
_QUOTES = "\"'“”‘’"
_TYPED_LIST = re.compile(rf"[\[［【]\s*[{_QUOTES}](.*)[{_QUOTES}]\s*[\]］】]", re.DOTALL)
_BETWEEN_TEXTS = re.compile(rf"[{_QUOTES}]\s*[,，、]\s*[{_QUOTES}]")
_IN_QUOTES = re.compile(r"“.+”|‘.+’|「.+」")
_RUN_TOGETHER = re.compile(r"[一-鿿](?:[ \u3000/／丨]+)[一-鿿]")
_LIST_MARK = re.compile(r"[-*•·] |[(（]?\d{1,2}(?:[)）、]|\.(?!\d))|[①-⑳]")
_WRAPPED = re.compile(r"""(["']).+\1|\[[^\]]*[|｜][^\[]*\]""", re.DOTALL)
_NO_COMMA = re.compile(r"""(["'])\n (?=["'])""")
_OTHER_SEPARATOR = re.compile(r"[、;；，]|,(?!\d{3})")
_AMOUNT = re.compile(
    r"(?:<=|≤|>=|≥)?\s*((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)\s*"
    r"(?:个?字符?|词|秒|s|chars?|characters|words|tokens)?(?:以内|以上)?"
)


def is_blank(cell: str, column: str) -> bool:
    """Whether the cell is empty or says "nothing here". An id or an answer may be a dash."""
    if not cell:
        return True
    if len(cell) > 4 or fold(cell) not in _PLACEHOLDERS:
        return False
    is_literal = column in ("id", "mock", "context", "category")
    return not is_literal and check_traits(column).cell != "literal"


def switch(cell: str) -> str:
    return (_SWITCHES | _DIGITS).get(fold(cell), cell)


def variable(cell: str) -> str:
    """A cell as a variable: text as typed, but unset if empty, and true or false as such."""
    return Bare(cell) if cell.lower() in ("", "true", "false") else cell


def tags(cell: str) -> list[str]:
    return [tag for part in re.split(r"[|｜\n,，;；、]", cell) if (tag := part.strip(" []'\""))]


def options(check: str, cell: str, where: Where) -> Any:
    """What a check's column holds, as YAML would give it."""
    kind = check_traits(check)
    if kind.keywords:
        reject_cut_off(cell, check, where)
        if _QUOTED_LIST.fullmatch(cell):
            return structured(cell, check, where)
        if _TYPED_LIST.fullmatch(cell):
            return data_in(cell)
        found = (keyword.strip() for keyword in _KEYWORD.findall(cell))
        return [keyword.replace("\\|", "|") for keyword in found if keyword]
    if kind.cell in ("text", "literal"):
        return cell
    if cell[0] in "[{" and not cell.startswith("{{"):
        return structured(cell, check, where)
    if kind.cell == "amount":
        amount = _AMOUNT.fullmatch(fold(cell))
        return Bare(amount[1].replace(",", "") if amount else cell)
    return Bare(switch(cell))


def check(heading: str, cell: Any, where: Where) -> Map | None:
    """The check that a cell asks for, if any. A value that is not text is its options."""
    name = CHECK_FIELDS.get(heading, heading)
    asked = options(name, cell, where) if isinstance(cell, str) else cell
    if heading in CHECK_FIELDS and not asks_for_check(heading, asked, where):
        return None
    return Map.of({name: asked}, where) if asked != [] else None


def doubt(check: str, cell: str) -> str:
    """Why the cell may not mean what its writer thinks; empty if it is plain."""
    keywords = check_traits(check).keywords
    if not keywords or _QUOTED_LIST.fullmatch(cell) or _TYPED_LIST.fullmatch(cell):
        return ""
    if is_blank(cell, check):
        named = keywords != "none" and cell[0].isalnum()
        return (
            sentence('is read as no check. For that keyword, write it as ["…"].') if named else ""
        )
    found = [keyword.strip() for keyword in _KEYWORD.findall(cell)]
    if _OTHER_SEPARATOR.search(cell) and len(found) == 1:
        return _ONE_KEYWORD
    if any(map(_IN_QUOTES.fullmatch, found)):
        return sentence("has quotation marks, which are read as part of the keyword.")
    # A required keyword that is misread fails in plain view. A forbidden one is just never found.
    if keywords == "none" and any(map(_RUN_TOGETHER.search, found)):
        return _ONE_KEYWORD
    is_marked = len(found) > 1 and all(map(_LIST_MARK.match, found))
    if keywords == "none" and (is_marked or _WRAPPED.fullmatch(cell)):
        return sentence(
            "has numbers, bullets, brackets or quotes, which are read as part of the keywords. "
            'Remove them, or write ["…"].'
        )
    return ""


def structured(cell: str, column: str, where: Where) -> Any:
    """A cell that holds YAML or JSON. Whatever is in it stands on the cell's own row."""
    from promptward.files.yaml_document import parse_yaml

    try:
        return _moved(parse_yaml(cell, where), where)
    except InputError as error:
        raise InputError(
            sentence('in the column "{column}", {message}', column=column, message=error.message),
            where,
        ) from None


def data_in(value: Any) -> Any:
    """The list or mapping that a text spells in JSON, in Python or by hand; else `value`."""
    if not (isinstance(value, str) and value[:1] + value[-1:] in ("[]", "{}", "［］", "【】")):
        return value
    from ast import literal_eval

    for parse in (json.loads, literal_eval):
        try:
            # NumPy prints no commas between items, and Python would join them.
            data = parse(value if parse is json.loads else _NO_COMMA.sub(r"\1,\n", value))
            return json.loads(json.dumps(data), parse_int=Bare, parse_float=Bare)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    typed = _TYPED_LIST.fullmatch(value)
    return _BETWEEN_TEXTS.split(typed[1]) if typed else value


def reject_cut_off(value: Any, name: str, where: Where) -> None:
    """Raise InputError for a text that opens a list and has lost its end."""
    if not (isinstance(value, str) and LIST_START.match(value) and re.search(r"\w", value)):
        return
    depth = 0
    for found in _QUOTE_OR_BRACKET.finditer(value):
        depth += (found[0] == "[") - (found[0] == "]")
        if not depth and not value.endswith("...]", 0, found.end()):  # as pandas shortens one
            return
    problem = sentence(
        'the list under "{name}" is cut off: it ends in {end}. Complete it, or export it again.',
        name=name,
        end=quote(value[-20:].strip()),
    )
    raise InputError(problem, where)


def listed_in(cell: str) -> list[str] | None:
    """The texts in a cell that holds a list of them, such as `['a', 'b']`; else None."""
    items = data_in(cell)
    is_texts = isinstance(items, list) and all(type(item) is str for item in items)
    return items if is_texts else None


def mapping(cell: str, column: str, where: Where) -> Map:
    if not isinstance(found := structured(cell, column, where), Map):
        raise InputError(
            sentence(
                'the column "{column}" takes a mapping, such as {{shop: Elm}}.', column=column
            ),
            where,
        )
    return found


def _moved(node: Any, where: Where) -> Any:
    if isinstance(node, Map):
        node.where, node.lines = where, dict.fromkeys(node, where.line)
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            _moved(child, where)
    return node
