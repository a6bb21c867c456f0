"""One declaration of an option reaches the command, the Python API and pytest."""

import logging
import subprocess
import sys
from typing import get_args

import pytest
from released import surface

import promptward
from promptward.core.call import Mode
from promptward.core.options import CompareOptions, ShadowOptions, declared
from promptward.core.policy import Method

OPTIONS = declared(CompareOptions)
LIMITED = [option for option in OPTIONS if option.flag.least is not None]
KEY = "sk-made-up-0123456789abcdef"


@pytest.fixture
def suite(project, model):
    cases = [{"id": name, "input": name, "expect": {"contains": "ok"}} for name in ("a", "b")]
    model.reply = lambda seen: "ok"
    settings = "prompt: p.txt\ncases: cases.json\n"
    return project({"promptward.yaml": settings, "p.txt": "Say ok.", "cases.json": cases})


def run_pytest(*arguments):
    command = [sys.executable, "-m", "pytest", "promptward.yaml", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")


@pytest.mark.parametrize(("job", "takes"), [("compare", CompareOptions), ("shadow", ShadowOptions)])
def test_a_declared_option_is_a_flag_and_an_argument(job, takes):
    flags, arguments = surface.commands()[f"promptward {job}"], surface.signatures()[job]
    for option in declared(takes):
        assert f"--{option.dashed}" in flags
        assert f"{option.name}=None" in arguments


def test_the_choices_are_those_that_the_engine_knows():
    choices = {option.name: option.choices for option in OPTIONS}
    assert (choices["mode"], choices["gate"]) == (get_args(Mode), get_args(Method))


@pytest.mark.parametrize("option", LIMITED, ids=lambda option: option.name)
def test_a_limit_is_refused_in_the_same_words_by_python_and_the_command(option, suite, cli, model):
    too_low = option.flag.least - (0.5 if option.name == "margin" else 1)
    with pytest.raises(promptward.InputError, match=option.name) as refusal:
        promptward.compare("p.txt", **{option.name: too_low})
    ended = cli(f"compare --old p.txt --{option.dashed}={too_low}")
    assert (ended.code, ended.output) == (2, f"Error: {refusal.value}\n")


def test_pytest_takes_a_cap_and_a_selection(suite):
    assert "1 failed, 1 passed" in run_pytest("--promptward-max-calls", "1").stdout
    assert " 1 passed in" in run_pytest("--promptward-id", "b").stdout


def test_pytest_runs_a_copy_under_a_fault(suite):
    printed = run_pytest("--promptward-faults", "-k", "a+truncated", "-rA").stdout
    assert "::a+truncated" in printed
    assert "no case has the id" not in printed


def test_every_command_takes_verbose():
    offered = surface.commands()
    lacking = [name for name, flags in offered.items() if "--verbose" not in flags]
    assert lacking == ["promptward", "promptward dify", "promptward spring"]


def test_verbose_logs_to_standard_error_and_never_the_key(suite, monkeypatch):
    monkeypatch.setenv("LLM_API_KEY", KEY)
    command = [sys.executable, "-m", "promptward", "compare", "--old", "p.txt", "--verbose"]
    ended = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert "INFO promptward.engine.options: selected 2 of 2 cases" in ended.stderr
    assert "INFO" not in ended.stdout
    assert KEY not in ended.stdout + ended.stderr


def test_the_log_ends_with_the_command_that_asked_for_it(suite, cli):
    assert "selected 2 of 2" in cli("run --verbose").output
    assert logging.getLogger("promptward").handlers == []
    assert "selected 2 of 2" not in cli("run").output


def test_stages_take_the_gates_options_only_for_a_comparison(suite, cli):
    assert cli("stages live --old p.txt --gate majority").code == 0
    refused = cli("stages live --gate majority")
    assert (refused.code, "Give --old too" in refused.output) == (2, True)


def test_python_writes_the_versions_as_the_command_does(suite, cli):
    promptward.run()
    promptward.report(promptward.versions(), "python.json")
    cli("history --json out.json")
    assert (suite / "python.json").read_bytes() == (suite / "out.json").read_bytes()
