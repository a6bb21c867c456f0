"""A stored number as its cell shows it: someone who types 30% or 9:30 means that text."""

import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache

# Formats that a workbook names by number. Those that follow the reader's locale become ISO dates.
BUILT_IN = (
    {1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%"}
    | {14: "yyyy-mm-dd", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 22: "yyyy-mm-dd h:mm"}
    | {18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss"}
    | {30: "yyyy-mm-dd", 31: "yyyy年m月d日", 32: "h时mm分", 33: "h时mm分ss秒"}
    | {37: "#,##0", 38: "#,##0", 39: "#,##0.00", 40: "#,##0.00", 45: "mm:ss", 46: "[h]:mm:ss"}
    | dict.fromkeys((27, 36, 50, 52, 57), "yyyy年m月")
    | dict.fromkeys((28, 29, 51, 53, 54, 58), "m月d日")
)

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL
)
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|\[h+\]")
_EXCEL_DIGITS = 15


def displayed(stored: str, code: str, from_1904: bool) -> str:
    """The text that Excel shows for the number `stored` under the format `code`."""
    number = float(stored)
    sections = _sections(code[:255])
    own_sign = number < 0 and len(sections) > 1
    tokens = sections[own_sign]
    lowered = [token.lower() for token in tokens]
    if any(_DATE_PART.fullmatch(token) for token in lowered):
        if 0 <= number < 2_900_000:
            return _date(number, tokens, from_1904)
    elif abs(number) < 10**_EXCEL_DIGITS and not {"e+", "e-", "?"} & set(lowered):
        if "0" in tokens or "#" in tokens:
            return ("-" if number < 0 and not own_sign else "") + _digits(abs(number), tokens)
        if "general" in lowered:
            general = _general(stored.lstrip("-") if own_sign else stored)
            parts = [general if t.lower() == "general" else _literal(t) for t in tokens]
            return "".join(parts).strip()
    return _general(stored)


@lru_cache(maxsize=256)
def _sections(code: str) -> list[list[str]]:
    """The format's tokens for positive numbers, then for negative ones."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _general(stored: str) -> str:
    if stored.isdecimal():
        return stored
    text = f"{float(stored):.{_EXCEL_DIGITS}G}"
    return f"{Decimal(text):f}" if "E-" in text else text


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency and its locale; other brackets hold colours
        return token[2:-1].partition("-")[0]
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)


def _digits(number: float, tokens: list[str]) -> str:
    """`number` in a format of digits, such as `#,##0.00`."""
    point = tokens.index(".") if "." in tokens else len(tokens)
    before, after = tokens[:point], tokens[point + 1 :]
    places = after.count("0") + after.count("#")
    value = Decimal(f"{number:.{_EXCEL_DIGITS}g}") * (100 if "%" in tokens else 1)
    rounded = value.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places)
    whole, _, fraction = f"{rounded:.{places}f}".partition(".")
    whole = (f"{int(whole):,}" if "," in before else whole.lstrip("0")).zfill(before.count("0"))
    fraction = fraction.rstrip("0").ljust(after.count("0"), "0")
    # Digits fill their places from the right, as in 000-0000; the first place takes the rest.
    slots = [index for index, token in enumerate(before) if token in ("0", "#")]
    shown = ["" if token in ("0", "#", ",") else _literal(token) for token in before]
    for index in reversed(slots):
        whole, shown[index] = ("", whole) if index == slots[0] else (whole[:-1], whole[-1:])
    suffix = "".join(_literal(token) for token in after if token not in ("0", "#", ","))
    return ("".join(shown) + whole + (f".{fraction}" if fraction else "") + suffix).strip()


def _date(days: float, tokens: list[str], from_1904: bool) -> str:
    """A count of days in a format of dates and times, such as `yyyy-mm-dd h:mm`."""
    start = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
    moment = start + timedelta(seconds=round(days * 86400))
    lowered = [token.lower() for token in tokens]
    units = [token.strip("[]")[0] for token in lowered if _DATE_PART.fullmatch(token)]
    hour = (moment.hour % 12 or 12) if "am/pm" in lowered else moment.hour
    values = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}
    names = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
    shown, seen = [], 0
    for token, lower in zip(tokens, lowered, strict=True):
        if not _DATE_PART.fullmatch(lower):
            shown.append(f"{moment:%p}" if lower == "am/pm" else _literal(token))
            continue
        if lower[0] == "[":
            shown.append(str(int(days * 24 + 1e-6)))
        elif lower[0] == "y" or lower in names:
            shown.append(moment.strftime(names.get(lower, "%Y")))
        else:
            clock = units[seen - 1 : seen] == ["h"] or units[seen + 1 : seen + 2] == ["s"]
            value = moment.minute if lower[0] == "m" and clock else values[lower[0]]
            shown.append(str(value).zfill(min(len(lower), 2)))
        seen += 1
    return "".join(shown).strip()
