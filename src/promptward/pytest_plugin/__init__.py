"""Cases as pytest tests. Every pytest run imports this file, so it imports next to nothing."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from promptward.core.language import wants_chinese
from promptward.core.options import CompareOptions, declared

if TYPE_CHECKING:
    from pathlib import Path

    import pytest

# The suite is the file that pytest collects.
OPTIONS = [option for option in declared(CompareOptions) if option.name != "suite"]


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("promptward")

    def add(name: str, help: str, **settings: Any) -> None:
        if {"-h", "--help"} & set(sys.argv) and wants_chinese():
            from promptward.locale import chinese

            help = chinese().get(help, help)
        group.addoption(name, help=help.replace("%", "%%"), **settings)

    add("--promptward", action="store_true", help="Collect the cases of every promptward.yaml.")
    add("--promptward-old", metavar="OLD", help="Compare with this: only a regression fails.")
    add(
        "--promptward-lang",
        choices=["en", "zh"],
        help="The language of all output. Default: PROMPTWARD_LANG, or the locale's.",
    )
    for option in OPTIONS:
        settings: dict[str, Any] = {"default": None, "help": option.flag.help}
        if option.kind is bool:
            settings["action"] = "store_true"
        else:
            settings["action"] = "append" if option.repeats else "store"
            settings["metavar"] = (option.flag.metavar or "|".join(option.choices)).rstrip(".")
        add(f"--promptward-{option.dashed}", **settings)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "promptward: a case of a promptward suite")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Calls cost money, so a suite is collected only when it is named or the flag is given."""
    if file_path.suffix not in (".yaml", ".yml"):
        return None
    is_suite = file_path.stem.rpartition(".")[2] == "promptward"
    if is_suite and (parent.config.getoption("promptward") or parent.session.isinitpath(file_path)):
        from promptward.pytest_plugin.collection import SuiteTests

        return SuiteTests.from_parent(parent, path=file_path)
    return None
