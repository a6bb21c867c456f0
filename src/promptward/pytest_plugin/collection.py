"""A suite file as a pytest collector. Its selected cases are played together, as one run."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, cast

import pytest

from promptward.core.case import Case
from promptward.core.comparison import Comparison, Result
from promptward.core.errors import PromptwardError
from promptward.core.options import CompareOptions, Options
from promptward.core.sentence import message_of
from promptward.core.text import printable
from promptward.core.verdict import MOCKED
from promptward.engine.options import plan
from promptward.jobs.compare import compare
from promptward.jobs.run import run
from promptward.locale import Words, words_for
from promptward.pytest_plugin import OPTIONS
from promptward.pytest_plugin.workers import SuiteOutcome, once
from promptward.reports.outcomes import CiResult, case_outcomes, verdict_outcome
from promptward.reports.summary import calls_line
from promptward.suite.faults import is_copy

# A tag with one of these names would change how pytest, or a common plugin, runs the test.
_ACTIVE_MARKERS = re.compile(
    "skip|skipif|xfail|parametrize|usefixtures|filterwarnings|timeout|flaky|repeat|order|asyncio"
)


class SuiteTests(pytest.File):
    """A suite file, with a test for each case."""

    @property
    def options(self) -> dict[str, Any]:
        """The --promptward-NAME options that were given, as a job's arguments."""
        given: dict[str, Any] = {"suite": self.path}
        for option in OPTIONS:
            if (value := self.config.getoption(f"promptward_{option.name}")) is not None:
                given[option.name] = value
        return given

    @cached_property
    def words(self) -> Words:
        return words_for(self.config.getoption("promptward_lang"))

    def collect(self) -> Iterator[pytest.Item]:
        try:
            cases = plan(cast(Options, self.options), takes=CompareOptions).cases
        except PromptwardError as error:
            raise self.CollectError(printable(self.words.translate(message_of(error)))) from None
        registered: set[str] = set()
        for case in cases:
            name = " ".join(printable(case.id).replace("::", ":").split())
            test = CaseTest.from_parent(self, name=name, case=case)
            test.extra_keyword_matches |= {case.category, *case.tags} - {""}
            for marker in _markers(case):
                if marker not in registered:
                    registered.add(marker)
                    self.config.addinivalue_line("markers", f"{marker}: promptward cases")
                test.add_marker(marker)
            yield test
        if self.config.getoption("promptward_old"):
            test = CaseTest.from_parent(self, name="(verdict)", case=None)
            test.add_marker("promptward")
            yield test

    @cached_property
    def played(self) -> SuiteOutcome:
        return once(self.config, str(self.path), self._play)

    def _play(self) -> SuiteOutcome:
        """Run or compare the selected cases, or all of them if only the verdict is selected."""
        ids = []
        for test in self.session.items:
            if not isinstance(test, CaseTest) or test.path != self.path:
                continue
            if test.case and not test.get_closest_marker("skip"):
                # A copy under a fault is made by selecting the case that it copies.
                copied = self.options.get("faults") and is_copy(test.case)
                ids.append(test.case.id.rpartition("+")[0] if copied else test.case.id)
        options = self.options
        if ids:
            options["id"] = ids
        old = self.config.getoption("promptward_old")
        try:
            result: Result = compare(old, **options) if old else run(**options)
        except PromptwardError as error:
            return SuiteOutcome(
                {}, CiResult("error", printable(self.words.translate(message_of(error)))), []
            )
        words = self.words
        notes = [MOCKED.text] if result.mode == "mock" else []
        notes += [
            *result.warnings,
            f"{calls_line(result.calls, words)} {words.say('Run {id}.', id=result.id)}",
        ]
        whole = (
            verdict_outcome(result, words) if isinstance(result, Comparison) else CiResult("error")
        )
        return SuiteOutcome(
            case_outcomes(result, words),
            whole,
            [printable(words.translate(note)) for note in notes],
        )


class CaseTest(pytest.Item):
    """One case, or with no case a comparison's verdict."""

    def __init__(self, *, case: Case | None, **node: Any) -> None:
        super().__init__(**node)
        self.case = case

    def runtest(self) -> None:
        assert isinstance(self.parent, SuiteTests)
        played = self.parent.played
        outcome = played.cases.get(self.case.id, played.whole) if self.case else played.whole
        self.add_report_section("call", "promptward", "\n".join(played.notes))
        if outcome.status == "skip":
            raise pytest.skip.Exception(outcome.message, _use_item_location=True)
        if outcome.status != "pass":
            lead = (
                self.parent.words.say("could not be carried out: ")
                if outcome.status == "error"
                else ""
            )
            pytest.fail(f"{lead}{outcome.message}\n{outcome.detail}".strip(), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        if self.case and self.case.where.file:
            return (
                Path(self.case.where.file).absolute(),
                max(self.case.where.line - 1, 0),
                self.name,
            )
        return self.path, 0, self.name


def _markers(case: Case) -> list[str]:
    """Return the markers of a case's test: its kind, its tags, and whether it is critical."""
    names = ["promptward", case.kind, *case.tags]
    if case.critical:
        names.append("critical")
    spelt = (re.sub(r"[^\w-]+", "_", name).strip("_") for name in names)
    return [name for name in dict.fromkeys(spelt) if name and not _ACTIVE_MARKERS.fullmatch(name)]
