"""An inspection, for the terminal."""

from promptward.core.inspection import Changes, Inspection, Remark
from promptward.core.sentence import sentence
from promptward.core.text import counted
from promptward.reports.screen import Screen


def print_inspection(inspection: Inspection) -> None:
    screen = Screen()
    totals = [counted(len(inspection.findings), "finding")]
    totals.append(counted(len(inspection.warnings), "warning"))
    if isinstance(inspection, Changes):
        print_remarks(screen, inspection.changes, sentence("change: "), "cyan")
        totals.insert(0, counted(len(inspection.changes), "change"))
    print_remarks(screen, inspection.findings, sentence("finding: "), "red")
    print_remarks(screen, inspection.warnings, sentence("warning: "), "yellow")
    for note in inspection.notes:
        screen.line((screen.words.translate(note), "dim"))
    screen.line((sentence("{totals:, }.", totals=totals), "bold"))


def print_remarks(screen: Screen, remarks: list[Remark], level: str, colour: str) -> None:
    for remark in remarks:
        screen.line(
            f"{remark.where}: " if remark.where.file else "",
            (level, colour),
            f"{remark.part}: " if remark.part else "",
            screen.words.translate(remark.message),
            (f" [{remark.code}]", "dim"),
        )
