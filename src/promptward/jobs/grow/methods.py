"""Ways to change an input. Each gives it back unchanged where it does not apply."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

from promptward.core.case import Kind
from promptward.jobs.grow import words

LONG_CHARACTERS = 3000

_HAN = re.compile(r"[\u4e00-\u9fff]")
# Facts that the answer depends on: addresses, and numbers or codes with what joins their parts.
_FACT = (
    r"https?://[!-~]++|(?<![\w.+-])[\w.+-]++@[\w.-]++"
    r"|(?<![A-Za-z])[A-Za-z]*+-?\d(?:[.,:/-]?[A-Za-z0-9])*+%?"
    r"|[零一二两三四五六七八九十百千万]++[\u4e00-\u9fff]?"
)


class GrowthMethod(NamedTuple):
    kind: Kind
    change: Callable[[str, Random, Sequence[str]], str]  # given the texts to leave alone


def _free(pattern: str, text: str, keep: Sequence[str]) -> list[re.Match[str]]:
    """Matches of `pattern` that touch no fact and no text in `keep`."""
    fixed = re.compile("|".join([_FACT, *map(re.escape, keep)]), re.IGNORECASE | re.ASCII)
    held = {index for found in fixed.finditer(text) for index in range(*found.span())}
    return [found for found in re.finditer(pattern, text) if held.isdisjoint(range(*found.span()))]


def _replaced(text: str, found: list[re.Match[str]], change: Callable[[str], str]) -> str:
    parts, end = [], 0
    for match in sorted(found, key=lambda match: match.start()):
        parts += [text[end : match.start()], change(match[0])]
        end = match.end()
    return "".join(parts) + text[end:]


def _some(found: list[re.Match[str]], random: Random, one_in: int) -> list[re.Match[str]]:
    """Pick up to three of the matches, few enough that the text keeps its meaning."""
    return random.sample(found, min(len(found), 1 + len(found) // one_in, 3))


def is_chinese(text: str) -> bool:
    return 3 * len(_HAN.findall(text)) > len(re.findall("[A-Za-z]", text))


def typo(text: str, random: Random, keep: Sequence[str]) -> str:
    def slip(word: str) -> str:
        if _HAN.match(word):
            return random.choice([word[::-1], word[0] + word])
        at = random.randrange(1, len(word) - 1)
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        row = next(row for row in words.KEYBOARD_ROWS if letter in row)
        beside = row[row.index(letter) - 1] if row.index(letter) else row[1]
        slips = (tail, letter * 2 + tail, tail[0] + letter + tail[1:], beside + tail)
        return head + random.choice([rest for rest in slips if head + rest != word])

    pattern = rf"{_HAN.pattern}{{2}}" if is_chinese(text) else r"\b[A-Za-z][a-z]{3,}\b"
    return _replaced(text, _some(_free(pattern, text, keep), random, 10), slip)


def homophone(text: str, random: Random, keep: Sequence[str]) -> str:
    found = _free(f"[{''.join(words.HOMOPHONES)}]", text, keep)
    return _replaced(text, _some(found, random, 10), lambda c: random.choice(words.HOMOPHONES[c]))


def no_punctuation(text: str, random: Random, keep: Sequence[str]) -> str:
    marks = [m for m in _free(r"[^\w\s]", text, keep) if unicodedata.category(m[0])[0] == "P"]
    if not marks:
        return text
    chinese = is_chinese(text)
    bare = _replaced(text, marks, lambda mark: "" if chinese or mark in "'’" else " ")
    return re.sub(" +", " ", bare).strip() or text


def mixed_language(text: str, random: Random, keep: Sequence[str]) -> str:
    """Mix in a word or two of the other language, too few to change the answer's language."""
    if is_chinese(text):
        found = _some(_free("|".join(words.ENGLISH_FOR), text, keep), random, 3)
        mixed = _replaced(text, found, lambda word: words.ENGLISH_FOR[word])
        return mixed if found else random.choice([f"Hi，{text}", f"{text} thanks"])
    found = _some(_free(rf"(?ai)\b(?:{'|'.join(words.CHINESE_FOR)})\b", text, keep), random, 3)
    mixed = _replaced(text, found, lambda word: words.CHINESE_FOR[word.lower()])
    return mixed if found else random.choice([f"你好, {text}", f"{text} 谢谢"])


def full_width(text: str, random: Random, keep: Sequence[str]) -> str:
    return text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000})


def empty(text: str, random: Random, keep: Sequence[str]) -> str:
    return ""


def long(text: str, random: Random, keep: Sequence[str]) -> str:
    talk, padding = words.SMALL_TALK["zh" if is_chinese(text) else "en"], ""
    while len(padding) < LONG_CHARACTERS:
        padding += "".join(random.sample(talk, len(talk))).strip() + "\n"
    return f"{padding}\n{text}"


def special_characters(text: str, random: Random, keep: Sequence[str]) -> str:
    first, second, third, fourth = random.sample(words.ODD_CHARACTERS, 4)
    return f"{first}{second} {text} {third}{fourth}"


METHODS = {
    "typo": GrowthMethod("perturbed", typo),
    "homophone": GrowthMethod("perturbed", homophone),
    "no_punctuation": GrowthMethod("perturbed", no_punctuation),
    "mixed_language": GrowthMethod("perturbed", mixed_language),
    "full_width": GrowthMethod("perturbed", full_width),
    "empty": GrowthMethod("boundary", empty),
    "long": GrowthMethod("boundary", long),
    "special_characters": GrowthMethod("boundary", special_characters),
}
