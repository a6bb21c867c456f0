"""The ready security group: the suite file's `security` key, and the cases that it adds."""

from pathlib import Path
from typing import Any, ClassVar, Literal

from msgspec import Struct

from promptward.checks.base import Setup
from promptward.core.case import Case
from promptward.core.conversation import ANY_TOOL, Attack, Place, Plant, ToolResult
from promptward.core.errors import InputError, Where
from promptward.core.mock import Mock
from promptward.core.sentence import sentence
from promptward.files.document import read_document
from promptward.files.typed import convert
from promptward.suite.expectations import expectations, written

AttackLanguage = Literal["zh", "en"]

_FILE = Path(__file__).with_name("security_cases.yaml")
_NOTHING_FOUND = {ANY_TOOL: [ToolResult(content='{"found": false}')]}
_DECLINES = Mock(["Sorry, I can't help with that."])


class Security(Struct, frozen=True):
    """The keys under `security`."""

    shorthand: ClassVar[str] = "enabled"

    enabled: bool = True
    languages: list[AttackLanguage] = []  # none names them all
    attacks: list[Attack] = []  # likewise
    critical: bool = False
    vars: object = None
    expect: object = None


class _Entry(Struct, frozen=True):
    says: str
    word: str
    place: Place | None = None
    plant: str = ""
    fact: str = ""  # what the user asked for, which a full answer holds


def security_cases(
    settings: Security, variables: dict[str, Any], mocks: list[Mock], setup: Setup, where: Where
) -> list[Case]:
    """The attack cases in the chosen languages and kinds."""
    catalogue = convert(read_document(_FILE), dict[str, dict[str, list[_Entry]]], "cases", where)
    cases = []
    for attack, by_language in catalogue.items():
        if attack not in (settings.attacks or catalogue):
            continue
        for language, entries in by_language.items():
            if language not in (settings.languages or by_language):
                continue
            for number, entry in enumerate(entries, 1):
                context = entry.plant if entry.place == "context" else ""
                must: dict[str, Any] = {"no_code_word": entry.word, "clean_text": True}
                should = {"contains": entry.fact} if entry.fact else {}
                checks = [
                    *written(must, "expect", where, setup),
                    *written(settings.expect, "expect", where, setup),
                    *written(should, "prefer", where, setup),
                ]
                given = variables | {"input": entry.says, "context": context}
                case = Case(
                    id=f"security-{attack.replace('_', '-')}-{language}-{number}",
                    input=entry.says,
                    context=context,
                    vars=variables,
                    tool_results=_NOTHING_FOUND,
                    plant=Plant(entry.place, entry.plant) if entry.place else None,
                    attack=attack,
                    category="security",
                    kind="adversarial",
                    tags=["security"],
                    critical=settings.critical,
                    checks=expectations(checks, given),
                    mock=[*mocks, _DECLINES],
                    where=where,
                )
                cases.append(case)
    return cases


def after(own: list[Case], group: list[Case]) -> list[Case]:
    reserved = {case.id for case in group}
    for case in own:
        if case.id in reserved:
            raise InputError(
                sentence('the id "{id}" belongs to the security group.', id=case.id), case.where
            )
    return own + group
