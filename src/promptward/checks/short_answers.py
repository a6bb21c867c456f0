"""Whether a reply gives a label or a number as its answer, alone or inside a sentence."""

import re
from collections.abc import Sequence
from decimal import Decimal

import regex

from promptward.checks.numbers import MINUS, numbers_in
from promptward.checks.reading import folded_as_read
from promptward.checks.words import WORD_CHARACTER

_NUMBER = regex.compile(rf"(?:{MINUS})?(?:\d{{1,3}}(?:,\d{{3}})+(?!\d)|\d+)(?:\.\d+)?")
_JUST_A_NUMBER = re.compile(r"[-+]?[$¥€£]?((?!0\d)\d+|\d{1,3}(,\d{3})+)(\.\d+)?%?\.?")
_SENTENCE_END = re.compile(r"(?<=[。!?！？\n])|(?<=\.)\s")
_ANNOUNCEMENT = re.compile(
    r"(?:answer|result|label|答案|结果)\s*(?:is\b:?|应?该?[是为]:?|[:=])|####|\\boxed"
)
_DENIED_BEFORE = re.compile(
    r"(?:\b(?:not|no|never|non|neither|nor|rather than|instead of)|n['’]t)"
    r"(?: (?:a|an|the|be|really|very|in|about))*[ \-\"'“$¥]*$"
    r"|(?:[不非没无未]|不是|不属于|不算|不太|不能|不在|没有|无法)[ \"'“「]*$"
)
_DENIED_AFTER = re.compile(r"[ \"'”]*(?:is not|isn['’]t|is wrong|is incorrect|不是|不对|是错)")
_CHOICE_BEFORE = re.compile(r"(?:\bor|或者?|还是)[ \"'“]*$")
_CHOICE_AFTER = re.compile(r"[ ,\"'”]*(?:or\b|或|还是)")
_EDGES = " \n.。!\"'“”‘’「」《》()[]【】"
_LOOK_BACK = 40
_SPELT_NUMBERS = [
    "zero one two three four five six seven eight nine ten eleven twelve".split(),  # noqa: SIM905
    "零 一 [二两] 三 四 五 六 七 八 九 十 十一 十二".split(),  # noqa: SIM905
]
_NUMERALS = "零一二两三四五六七八九十百千万"
# Labels that are also everyday words count only where they stand alone.
_SAME_WORD = [("yes", "是", "是的", "对", "对的"), ("no", "否", "不", "不是", "不是的", "不对")]
_EVERYDAY = {"true", "false", "none", *_SAME_WORD[0], *_SAME_WORD[1]}


def sentences(text: str) -> list[str]:
    """Split `text` at the ends of its sentences and lines."""
    return [part.strip() for part in _SENTENCE_END.split(text) if part.strip()]


def as_number(text: str) -> Decimal | None:
    """The number, if `text` is nothing else. A code such as 007 is not one."""
    text = folded_as_read(text).strip()
    if not _JUST_A_NUMBER.fullmatch(text):
        return None
    return Decimal(re.sub(r"[$¥€£,%]|\.$", "", text))


def figures(text: str) -> frozenset[Decimal]:
    """The numbers in `text`, with those up to twelve that are written as words."""
    return numbers_in(_in_digits(folded_as_read(text)))


def _in_digits(text: str) -> str:
    english, chinese = _SPELT_NUMBERS
    for number, (word, character) in enumerate(zip(english, chinese, strict=True)):
        text = re.sub(rf"(?<![\w-]){word}(?![\w-]| (hundred|thousand))", str(number), text)
        text = re.sub(
            rf"(?<![{_NUMERALS}]){character}(?![{_NUMERALS}下些定般起样])", str(number), text
        )
    return text


def gives_number(reply: str, wanted: Decimal, question: str) -> bool:
    """Whether the number that the reply settles on is `wanted`.

    That is the one it announces, else the last of a calculation, else the first. Numbers that it
    denies, offers as a choice or repeats from the question do not count.
    """
    text, announced = _answer_part(reply, question)
    opening = sentences(text)[:1]
    if opening and (alone := as_number(opening[0])) is not None and not text.startswith("1. "):
        return alone == wanted
    if not _NUMBER.search(text):
        text = _in_digits(text)
    repeated = numbers_in(question) - {wanted}
    stated: list[Decimal] = []
    for found in _NUMBER.finditer(text):
        is_result = text[max(found.start() - 2, 0) : found.start()].rstrip().endswith("=")
        if _is_stated(text, *found.span()):
            stated += numbers_in(found[0]) - (set() if is_result else repeated)
    is_calculation = not announced and ("=" in text or len(sentences(text)) > 2)
    return bool(stated) and stated[-1 if is_calculation else 0] == wanted


def gives_label(reply: str, labels: Sequence[str], rivals: Sequence[str], question: str) -> bool:
    """Whether the reply is one of `labels`, or states one before it states any of `rivals`."""
    wanted = [spelling for label in labels for spelling in _spellings(label)]
    if _bare(reply) in wanted:
        return True
    others = [_bare(rival) for rival in rivals if _bare(rival) not in wanted]
    asked = folded_as_read(question)
    if not any(label in asked for label in wanted):  # it may repeat the question's own words
        others = [other for other in others if other not in asked]
    parts = sentences(_answer_part(reply, question)[0].replace("_", " "))
    for part in parts[:1] + parts[1:][-1:]:
        if stated := _first_stated(part, [*wanted, *others]):
            return stated in wanted
    return False


def _bare(text: str) -> str:
    """A label without letter case, marks around it or a leading "the"."""
    text = " ".join(folded_as_read(text).replace("_", " ").split())
    return (text.strip(_EDGES) or text).removeprefix("the ")


def _spellings(label: str) -> Sequence[str]:
    bare = _bare(label)
    return next((group for group in _SAME_WORD if bare in group), [bare])


def _answer_part(reply: str, question: str) -> tuple[str, bool]:
    """The folded reply from where it announces its answer, if it does, and whether it does."""
    text, asked = folded_as_read(reply).strip(), folded_as_read(question).strip()
    if len(asked) > 8:
        text = text.replace(asked, " ")
    *before, last = _ANNOUNCEMENT.split(text)
    return (last.strip(), True) if before and last.strip() else (text, False)


def _first_stated(text: str, labels: list[str]) -> str:
    """The first label that `text` states, or "". Of two that start together, the longer."""
    places = []
    for label in filter(None, labels):
        for found in regex.finditer(_pattern(label), text, regex.V1):
            if _is_stated(text, *found.span()):
                places.append((found.start(), -len(label), label))
    return min(places)[2] if places else ""


def _pattern(label: str) -> str:
    spaced = regex.escape(label, literal_spaces=True).replace(" ", " ?")
    spaced = regex.sub(r"(?<=\d)(?=\p{Han})|(?<=\p{Han})(?=\d)", " ?", spaced)
    if len(label) == 1 or label in _EVERYDAY:
        opens = r"(?<=(?:^|\bis |\boption |[是为选:])[ \"'“(\[]*)"
        return rf"{opens}{spaced}(?=\s*(?:$|[.,;:!。、)\]\"'”—]|- |is correct|is right))"
    inside_word = rf"(?<={WORD_CHARACTER}){WORD_CHARACTER}|(?<=\d)[.,]\d|(?<=\d[.,])\d"
    return rf"(?!{inside_word}){spaced}(?!{inside_word}|[+#])"


def _is_stated(text: str, start: int, end: int) -> bool:
    """Whether the words at this place are neither denied nor one side of an "or"."""
    before = text[max(start - _LOOK_BACK, 0) : start]
    denied = _DENIED_BEFORE.search(before) or _DENIED_AFTER.match(text, end)
    return not (denied or _CHOICE_BEFORE.search(before) or _CHOICE_AFTER.match(text, end))
