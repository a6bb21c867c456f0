import os
import re
import shlex
import subprocess
import sys

import pytest


@pytest.fixture
def run_pytest():
    """Runs pytest with promptward's entry point, and gives `tests`: each one's outcome."""

    def run(line):
        plugins = ["-p", "promptward", *["-p", "xdist"] * (" -n " in f" {line}")]
        done = subprocess.run(
            [
                sys.executable,
                "-m",
                "pytest",
                "-rA",
                "--strict-markers",
                *plugins,
                *shlex.split(line),
            ],
            env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        found = re.findall(r"^(PASSED|FAILED) \S+?::(\S+)", done.stdout, re.M)
        done.tests = {name: outcome for outcome, name in found}
        return done

    return run


def test_an_unrelated_run_loads_nothing_and_calls_nothing(run_pytest, shop, project, model):
    own = """
import sys
def test_own():
    ours = [name for name in sys.modules if name.startswith(("promptward", "msgspec", "click"))]
    declarations = ["promptward.core", "promptward.core.language", "promptward.core.options"]
    assert sorted(ours) == ["promptward", *declarations, "promptward.pytest_plugin"]
"""
    project({"test_own.py": own})
    assert run_pytest("").tests == {"test_own": "PASSED"}
    assert not model.requests


def test_the_guide_s_commands(run_pytest, shop, project, model, git, guide):
    by_keyword, by_marker, against_main = (
        line.removeprefix("pytest").partition("#")[0] for line in guide.blocks["sh"][0].splitlines()
    )
    shop[0]["category"] = "refund"
    shop[4]["critical"] = shop[5]["critical"] = True
    project({"cases.json": shop})
    git.commit()
    project({"prompt.md": "Be rude."})

    done = run_pytest(by_keyword)
    assert (done.returncode, done.tests, len(model.requests)) == (1, {"q0": "FAILED"}, 1)
    assert "input: 退款\nanswer: 不清楚" in done.stdout

    done = run_pytest(by_marker.replace("-n 4", "-n 2 --promptward-mode live"))
    assert (done.tests, len(model.requests)) == ({"q4": "PASSED", "q5": "PASSED"}, 3)

    tests = run_pytest(against_main).tests
    assert [name for name in tests if tests[name] == "FAILED"] == ["q0", "q1", "q2", "(verdict)"]


def test_tags_are_markers_that_never_change_how_a_test_runs(run_pytest, shop, project):
    shop[0]["tags"] = ["售后", "xfail", "skip"]
    project({"prompt.md": "Be rude.", "cases.json": shop})
    assert run_pytest("promptward.yaml -m 售后").tests == {"q0": "FAILED"}


def test_a_cap_holds_for_the_whole_run_and_what_it_stops_fails(run_pytest, shop, project, model):
    project({"promptward.yaml": "prompt: prompt.md\ncases: [cases.json]\nmax_calls: 4\n"})
    done = run_pytest("promptward.yaml")
    assert (len(model.requests), list(done.tests.values()).count("FAILED")) == (4, 6)
    assert "could not be carried out" in done.stdout


def test_each_named_prompt_s_cases_are_tests(run_pytest, shop, project):
    prompts = {name: {"prompt": f"{name}.md", "cases": ["cases.json"]} for name in ("kind", "rude")}
    project({"kind.md": "Help.", "rude.md": "Be rude.", "promptward.yaml": {"prompts": prompts}})
    assert sorted(run_pytest("promptward.yaml -k q0").tests.values()) == ["FAILED", "PASSED"]


def test_a_bad_suite_is_a_collection_error_with_its_line(run_pytest, shop, project):
    project({"cases.json": '[\n{"input": "a", "expect": {"contians": "a"}}]'})
    done = run_pytest("promptward.yaml")
    assert done.returncode != 0
    assert 'cases.json:2: unknown check "contians"' in done.stdout
    assert "Traceback" not in done.stdout + done.stderr
