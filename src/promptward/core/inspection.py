"""What reading another tool's configuration found."""

from msgspec import Struct

from promptward.core.errors import NOWHERE, Where
from promptward.core.sentence import sentence
from promptward.core.text import counted


class Remark(Struct, frozen=True):
    """One thing to say about one place. It never holds a secret."""

    code: str
    message: str
    where: Where = NOWHERE
    part: str = ""  # the node, key or profile, as people know it


class Inspection(Struct, frozen=True, kw_only=True):
    """What was found in a configuration. Findings fail it; warnings only look wrong."""

    findings: list[Remark] = []
    warnings: list[Remark] = []
    notes: list[str] = []  # what was and was not checked

    @property
    def exit_code(self) -> int:
        return int(bool(self.findings))


class Changes(Inspection, frozen=True, kw_only=True):
    """An inspection that also made changes, or found some. They do not affect the exit code."""

    changes: list[Remark] = []


class ImportedSuite(Inspection, frozen=True, kw_only=True):
    """A suite written by an import. Each finding stays in it as a skipped check or case."""

    files: list[str]  # the suite file first
    cases: int  # over all prompts and models
    assertions: int  # as written in the source, however many cases each reaches
    converted: int

    @property
    def summary(self) -> list[str]:
        return [
            sentence(
                "Wrote {file}, with {cases}.", file=self.files[0], cases=counted(self.cases, "case")
            ),
            sentence(
                "Converted {converted:,} of {assertions}.",
                converted=self.converted,
                assertions=counted(self.assertions, "assertion"),
            ),
        ]
