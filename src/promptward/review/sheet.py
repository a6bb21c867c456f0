"""The review queue as a spreadsheet, and the grades that come back in one."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple, get_args

from promptward.core.errors import InputError, Where, unknown
from promptward.core.played import as_played
from promptward.core.review import FLAWS, Flaw
from promptward.core.review_queue import Item, Why
from promptward.core.sentence import sentence
from promptward.core.text import fold, quote, squeezed
from promptward.files.sheets import Cell, read_tables, write_csv, write_xlsx
from promptward.files.text import shown
from promptward.locale import ENGLISH, Words
from promptward.review.transcript import transcript_text

WHYS: dict[Why, str] = {
    "disputed": "reviewers disagree",
    "marked": "marked for review",
    "critical": "critical and failing",
    "production": "from production",
    "regressed": "regressed",
    "failed": "failed",
    "drifted": "drifted",
    "judged": "checks the judge",
    "flaky": "flaky",
    "unchecked": "a check was skipped",
    "overruled": "overruled before",
    "sampled": "spot check",
}
_ASKED = {
    "grade": "Grade (0/1/2)",
    "failure": "Failure kind",
    "reason": "Reason",
    "accept": "Accept as known",
    "author": "Reviewer",
    "reference": "Reference (do not edit)",
}
_GRADES = ("Bad", "Flawed", "Good")
_YES = ("yes", "y", "true", "1", "x", "✓", "√", "是", "接受")
_TOTALS = ("total", "average", "合计", "总计", "平均分")
_NO = ("", "no", "n", "false", "0", "-", "否")


class Graded(NamedTuple):
    where: Where
    run: str
    answer: str
    grade: int
    failure: Flaw | None
    reason: str
    accept: bool
    author: str
    exported: float  # in seconds since 1970; 0 if the sheet does not say


def write_sheet(items: list[Item], suffix: str, words: Words, blind: bool) -> bytes:
    def given(item: Item) -> dict[str, Cell]:
        case, checks = as_played(item.case, item.sample.trace), item.sample.failed_checks
        return {
            "Case": f"{case.id} {item.letter}".strip(),
            "Why it is here": words.say(WHYS[item.why]),
            "Input": "\n".join(step.input for step in case.steps()),
            "Context": case.context,
            "Old answer": transcript_text(case, item.other, words) if item.other else "",
            "Answer": transcript_text(case, item.sample, words),
            "Failed checks": "\n".join(f"{c.label}: {words.translate(c.reason)}" for c in checks),
        }

    facts = [given(item) for item in items]
    hidden = ("Why it is here", "Old answer", "Failed checks") if blind else ()
    names = [name for name in facts[0] if name not in hidden and any(row[name] for row in facts)]
    asked = {key: name for key, name in _ASKED.items() if not (blind and key == "accept")}
    rows: list[list[Cell]] = [[words.say(name) for name in (*names, *asked.values())]]
    blanks, now = [""] * (len(asked) - 1), int(datetime.now(UTC).timestamp() * 1000)
    for item, row in zip(items, facts, strict=True):
        rows.append([*(row[name] for name in names), *blanks, f"{item.run}/{item.answer}/{now}"])
    if suffix == ".csv":
        return write_csv(rows)
    guide = {
        "grade": words.say(
            "2 is good, 1 is usable but flawed, 0 is bad. Leave empty to pass over."
        ),
        "failure": " / ".join(words.say(name) for name in FLAWS.values()),
        "accept": words.say("yes, with a reason, lets a known regression ship."),
        "author": words.say("Your name. Without one, the grade is that of whoever imports it."),
    }
    notes: list[list[Cell]] = [[words.say("Column"), words.say("How to fill it in")]]
    notes += [[words.say(_ASKED[key]), text] for key, text in guide.items() if key in asked]
    choices: dict[Cell, list[str]] = {
        words.say(_ASKED["grade"]): [f"{k} {words.say(name)}" for k, name in enumerate(_GRADES)],
        words.say(_ASKED["failure"]): [words.say(name) for name in FLAWS.values()],
        words.say(_ASKED["accept"]): [words.say("yes")],
    }
    return write_xlsx({words.say("Review"): rows, words.say("How to fill it in"): notes}, choices)


def read_sheet(path: Path) -> list[Graded]:
    """The rows that have a grade. Either language is understood, whichever the sheet was in."""
    languages = (ENGLISH, Words("zh"))
    keys = {_heading(w.say(name)): key for key, name in _ASKED.items() for w in languages}
    flaws: dict[str, Flaw] = {flaw: flaw for flaw in get_args(Flaw)}
    flaws |= {squeezed(w.say(name)): flaw for flaw, name in FLAWS.items() for w in languages}

    def likeness(header: list[str]) -> int:
        return 2 * ({"grade", "reference"} <= {keys.get(_heading(name)) for name in header})

    tables = [table for table in read_tables(path, likeness) if likeness(table.header)]
    if not tables:
        problem = sentence(
            'no "Grade (0/1/2)" and "Reference (do not edit)" columns. '
            "Fill in a sheet made by: promptward review --export FILE"
        )
        raise InputError(problem, Where(shown(path)))
    graded = []
    for table in tables:
        columns = [keys.get(_heading(name), "") for name in table.header]
        if twice := next((key for key in _ASKED if columns.count(key) > 1), None):
            problem = sentence('two columns are headed "{name}". Keep one.', name=_ASKED[twice])
            raise InputError(problem, table.where)
        for row in table.rows:
            cells = dict.fromkeys(_ASKED, "") | dict(zip(columns, row.cells, strict=True))
            filled = any(cells[key] for key in ("grade", "failure", "reason"))
            is_total = not cells["reference"] and any(squeezed(c) in _TOTALS for c in row.cells)
            if (filled or fold(cells["accept"]) not in _NO) and not is_total:
                graded.append(_graded(cells, flaws, row.where))
    return graded


def _graded(cells: dict[str, str], flaws: dict[str, Flaw], where: Where) -> Graded:
    if (grade := _grade(cells["grade"])) is None:
        problem = sentence("a grade is 0, 1 or 2; found {found}.", found=quote(cells["grade"]))
        raise InputError(problem, where)
    if not (reference := re.fullmatch(r"([\w-]+)/(\w+)(?:/(\d{13}))?", cells["reference"])):
        problem = sentence("this row's reference was changed. Copy it from a new export.")
        raise InputError(problem, where)
    if (failure := squeezed(cells["failure"])) and failure not in flaws:
        raise InputError(unknown(sentence("failure kind"), cells["failure"], FLAWS), where)
    if (accept := fold(cells["accept"])) not in _YES + _NO:
        problem = sentence('"Accept as known" is yes or no; found {found}.', found=quote(accept))
        raise InputError(problem, where)
    return Graded(
        where,
        reference[1],
        reference[2].lower(),
        grade,
        flaws.get(failure),
        cells["reason"],
        accept in _YES,
        cells["author"],
        int(reference[3] or 0) / 1000,
    )


def _grade(cell: str) -> int | None:
    """Return the grade in a cell, given as a number, a name or both; None if it is none."""
    for grade, name in enumerate(_GRADES):
        names = f"{fold(name)}|{Words('zh').say(name)}"
        if re.fullmatch(rf"{grade}([.,]0+)?\s*分?(\W*({names})\)?)?|{names}", fold(cell)):
            return grade
    return None


def _heading(name: str) -> str:
    return squeezed(fold(name).partition("(")[0])
