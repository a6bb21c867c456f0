"""A user's function as a check, a tool or a provider cannot hold or end the process."""

import subprocess
import sys

import pytest

import promptward

CODE = """
import sys, threading
def hang(*_): threading.Event().wait()
def leave(*_): sys.exit(0)
def stop(*_): next(iter([]))
async def leave_later(*_): sys.exit(0)
"""
CALL = {"id": "1", "type": "function", "function": {"name": "find", "arguments": "{}"}}


def write(project, model, role, name):
    function = f"awkward_functions:{name}"
    suite, case = {"prompt": "p.md", "cases": "cases.json"}, {"input": "a"}
    if role == "check":
        case["expect"] = {"python": {"function": function, "timeout": 0.2}}
    elif role == "provider":
        suite["model"] = {"name": "m", "provider": function, "timeout": 0.2, "retries": 0}
    else:
        case["tool_results"] = {"find": {"python": function}}
        model.reply = {"content": None, "tool_calls": [CALL]}
    prompt = "---\ntools: [{name: find}]\n---\nHelp."
    files = {"p.md": prompt, "cases.json": [case], "promptward.yaml": suite}
    project(files | {"awkward_functions.py": CODE})


@pytest.mark.parametrize("role", ["check", "tool", "provider"])
def test_a_function_that_hangs_is_an_error_and_the_command_ends(project, model, role):
    write(project, model, role, "hang")
    hurried = "from promptward.user_code import calling as f; f.PATIENCE = 0.2"
    line = [sys.executable, "-c", f"{hurried}; from promptward.cli import main; main()", "run"]
    ended = subprocess.run(line, capture_output=True, encoding="utf-8", timeout=60)
    assert (ended.returncode, "within 0.2 s" in " ".join(ended.stdout.split())) == (3, True)


@pytest.mark.parametrize("role", ["check", "tool", "provider"])
@pytest.mark.parametrize("name", ["leave", "stop", "leave_later"])
def test_a_function_that_exits_is_an_error_of_its_case(project, model, role, name):
    write(project, model, role, name)
    failure = promptward.run().cases[0].samples[0].failure
    assert ("StopIteration" if name == "stop" else "SystemExit") in failure.message
