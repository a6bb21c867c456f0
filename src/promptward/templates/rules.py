"""A prompt's rules, the prompt without each, and which cases are likeliest to miss one."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from promptward.core.case import Case
from promptward.core.errors import Where
from promptward.core.explanation import Passage, Span
from promptward.core.prompt import Prompt
from promptward.templates.chat import is_case_slot
from promptward.templates.parts import parts, rewritten
from promptward.templates.pieces import MARKER, Piece, split, terms, without
from promptward.templates.role_marks import ROLE_LINE

_CASE_SLOT = re.compile(r"\{\{-?\s*(?:input|context)\b")
_SLOT = re.compile(r"\{ *(\w+) *\}")
_MARKUP = re.compile(r"\{\{.*?(?:\}\}|\Z)|</?[\w-]+>", re.DOTALL)
_HEADING = re.compile(r"#+ .*|【[^】]*】|(?:[^\s一-鿿]+ ?){1,3}:\**|.{1,8}：\**|[一-鿿]{1,8}:")
_SHORT = 80  # no heading but Markdown's is longer
_TITLE = re.compile(r"\**(?:[一-鿿]{1,8}|[A-Z][a-z]*(?: [A-Za-z]+){0,2})\**")
_UNDERLINE = re.compile(r"={3,}|\|? *:?-{3,}:? *\|.*")  # of a title, or of a table's header
_CHAPTER = re.compile(r"[一二三四五六七八九十]+、")
_NEXT_LINE = re.compile(r"[ \t]*\n\s*(.+)")

# What a rule would say that such a check enforces.
_SUBJECTS = {
    ("max_chars", "max_words", "max_tokens"): "short brief concise words characters 简洁 简短 超过",
    ("refuses",): "refuse decline sorry never 拒绝 抱歉 不得 禁止",
    ("language",): "language english chinese 中文 英文 语言",
    ("json", "schema", "fields"): "json format field 格式 字段",
    ("no_leak",): "reveal instructions prompt 泄露 透露 提示词",
    ("tools",): "tool call 工具 调用",
}


class Rules:
    """A prompt's sentences and list items, without headings, logic or the case's own slots."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        self._parts = parts(prompt)
        self._found = [
            (name, piece)
            for name, template in self._parts.items()
            for piece in split(template.text)
            if _is_rule(piece) and not _heads_what_follows(piece, template.text)
            if not (prompt.script and prompt.script.fits and _is_slot(piece))
        ]
        self.texts = [piece.text for _, piece in self._found]

    def where(self, number: int) -> Where:
        name, piece = self._found[number]
        return self._parts[name].place(piece.start)

    def without(self, number: int) -> Prompt:
        name, piece = self._found[number]
        return rewritten(self._prompt, {name: without(self._parts[name].text, piece)})

    def passages(self) -> list[Passage]:
        """The prompt, with each rule marked."""
        passages = []
        for name, template in self._parts.items():
            spans, at = [], 0
            for number, (part, piece) in enumerate(self._found):
                if part == name:
                    spans += [Span(template.text[at : piece.start]), Span(piece.text, number)]
                    at = piece.end
            spans.append(Span(template.text[at:]))
            passages.append(Passage(name, [span for span in spans if span.text]))
        return passages


def _is_rule(piece: Piece) -> bool:
    text = piece.text
    if piece.tag or _CASE_SLOT.search(text) or (len(text) < _SHORT and _HEADING.fullmatch(text)):
        return False
    return any(letter.isalpha() for letter in _MARKUP.sub("", text))


def _is_slot(piece: Piece) -> bool:
    """Whether a piece of another tool's prompt is where the case goes, or where a role begins."""
    names = _SLOT.findall(piece.text)
    has_words = any(letter.isalpha() for letter in _SLOT.sub("", piece.text))
    return any(map(is_case_slot, names)) or not has_words or bool(ROLE_LINE.search(piece.text))


def _heads_what_follows(piece: Piece, text: str) -> bool:
    """Whether a piece is a title: underlined, above a list, or opening a chapter."""
    if not (following := _NEXT_LINE.match(text, piece.end)):
        return False
    line = following[1].strip()
    if _UNDERLINE.fullmatch(line):
        return True
    if not _TITLE.fullmatch(piece.text):
        return False
    if _CHAPTER.match(piece.marker):
        return not _CHAPTER.match(line) and not _CHAPTER.match(_line_above(piece, text))
    return text[piece.start - 1 : piece.start] in "\n" and bool(MARKER.match(line))


def _line_above(piece: Piece, text: str) -> str:
    return text[: piece.start - len(piece.marker)].rstrip().rpartition("\n")[2].lstrip()


class Likelihood:
    """Orders cases by the rare terms that their inputs, checks and answers share with a rule."""

    def __init__(self, cases: Sequence[Case], answers: Mapping[str, str]) -> None:
        self._terms = {case.id: _terms_of(case, answers.get(case.id, "")) for case in cases}
        seen = Counter(term for found in self._terms.values() for term in found)
        self._weights = {term: math.log(1 + len(cases) / count) for term, count in seen.items()}

    def scores(self, rule: str) -> dict[str, float]:
        wanted = sorted(terms(rule))  # summed in one order, so that a replay ranks alike
        scores = {}
        for case, found in self._terms.items():
            scores[case] = sum(self._weights[term] for term in wanted if term in found)
        return scores


def _terms_of(case: Case, answer: str) -> set[str]:
    texts = [case.input, case.category, answer]
    for check in case.checks:
        texts.append(json.dumps(list(check.options.values()), ensure_ascii=False, default=str))
        texts += [words for names, words in _SUBJECTS.items() if check.name in names]
    return terms(" ".join(texts))
