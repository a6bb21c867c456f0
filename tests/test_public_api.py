import inspect
import subprocess
import sys

import pytest
from released import surface

import promptward
from promptward.cli import COMMANDS


@pytest.mark.parametrize("name", promptward.__all__)
def test_every_public_name_exists(name):
    assert getattr(promptward, name).__name__ == name


@pytest.mark.parametrize("name", [name for group in COMMANDS.values() for name in group])
def test_every_command_has_help_with_an_example(cli, name):
    ended = cli(f"{name} --help")
    assert ended.code == 0
    assert f"  promptward {name}" in ended.output


@pytest.mark.parametrize("name", promptward.__all__)
def test_what_a_public_function_or_method_returns_is_public(name):
    value = getattr(promptward, name)
    functions = [value]
    if inspect.isclass(value):
        # The methods of results are left out: only these are made to be called.
        called = name in ("Check", "LoadedPrompt", "ReviewQueue")
        members = inspect.getmembers(value, inspect.isfunction) if called else []
        functions = [method for key, method in members if not key.startswith("_")]
    for function in functions:
        returned = surface.hints(function)["return"]
        assert not isinstance(returned, str), returned
        for kind in surface.classes_in(returned):
            assert getattr(promptward, kind.__name__) is kind


def test_a_check_can_be_written_with_public_names():
    assert {"Check", "Context", "Finding", "SampleError", "Trace"} <= set(dir(promptward))


def test_a_misspelt_command_gets_a_suggestion(cli):
    ended = cli("compair")
    assert ended.code == 2
    assert 'Did you mean "compare"?' in ended.output


def test_help_loads_none_of_the_engine():
    code = (
        "import sys; from promptward.cli import promptward\n"
        "promptward(['--help'], standalone_mode=False)\n"
        "sys.exit(bool({'asyncio', 'msgspec', 'rich', 'yaml'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
