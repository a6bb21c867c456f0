"""The numbers that an answer writes in digits."""

from decimal import Decimal

import regex

from promptward.checks.reading import folded_as_read

# A dash joins two things, and is no minus, in 3-5, 2024-01-02, A-7, 10%-20% and 3天-5天.
_UNIT = (
    "小时|分钟|个月|个?工作日|公里|公斤|[万美]元"
    "|[年月日号周天时点分秒元块岁个件次人米克斤度折万千亿]"
)
MINUS = rf"(?<![0-9A-Za-z%°)\]\-–]|\d ?(?:{_UNIT}))[-–][$¥€£]?"
# The point of .5, but not that of No.5, 1.2.5 or ...5.
BARE_POINT = r"(?<![\p{Latin}\d.)\]%])\."

_NUMBER = regex.compile(
    rf"({MINUS})?(\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|{BARE_POINT}\d+)"
)
_LIST_MARK = regex.compile(r"^[^\S\n]*\(?\d{1,2}[.)、](?!\d)", regex.MULTILINE)


def numbers_in(answer: str) -> frozenset[Decimal]:
    """Each number with its sign. The numbering of a list is left out."""
    numbers = set()
    for minus, digits in _NUMBER.findall(_LIST_MARK.sub("", folded_as_read(answer))):
        number = Decimal(digits.replace(",", ""))
        numbers.add(number.copy_negate() if minus and number else number)
    return frozenset(numbers)
