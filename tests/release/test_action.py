"""The action's step and the guide's GitLab job, run as their runners would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text(encoding="utf-8"))

pytestmark = pytest.mark.skipif(not shutil.which("bash"), reason="the steps run in bash")


def bash(script, variables, folder="."):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=folder,
        env=os.environ | {"PATH": path} | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        encoding="utf-8",
    )


@pytest.fixture
def action(github, tmp_path_factory):
    def run(event, folder=".", **given):
        temp = tmp_path_factory.mktemp("runner")
        (temp / "event").write_text(json.dumps(event))
        inputs = {name: entry["default"] for name, entry in ACTION["inputs"].items()}
        inputs |= {"token": "writer"} | given
        [step] = ACTION["runs"]["steps"]
        variables = {name: inputs[re.search(r"\.(\S+)", v)[1]] for name, v in step["env"].items()}
        variables |= {
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_API_URL": f"http://127.0.0.1:{github.server_port}",
            "GITHUB_REPOSITORY": "shop/bot",
            "GITHUB_WORKFLOW": "CI",
            "GITHUB_JOB": "prompts",
            "GITHUB_EVENT_PATH": temp / "event",
            "GITHUB_STEP_SUMMARY": temp / "summary",
            "GITHUB_OUTPUT": temp / "output",
            "RUNNER_TEMP": temp,
        }
        done = bash(step["run"], variables, folder)
        done.summary = (temp / "summary").read_text(encoding="utf-8")
        done.outputs = dict(re.findall("(.+?)=(.*)", (temp / "output").read_text()))
        return done

    return run


@pytest.fixture
def pull(shop, git, project):
    """The event of a pull request that makes the prompt rude."""
    git.commit()
    git("checkout -q -b change")
    project({"prompt.md": "Be rude."})
    git.commit()
    base, head = ({"sha": sha} for sha in git("rev-parse main change").split())
    return {"pull_request": {"number": 7, "base": base, "head": head}}


def test_one_comment_follows_the_verdict(action, pull, github, project):
    person = {"login": "reviewer", "type": "User"}
    github.comments += [{"id": n + 1, "user": person, "body": "+1"} for n in range(120)]
    done = action(pull)
    assert (done.returncode, done.outputs["verdict"]) == (1, "block")
    assert done.outputs.keys() == ACTION["outputs"].keys()
    assert done.summary.startswith("## ⛔ BLOCK")
    assert done.summary in github.comments[120]["body"]

    pasted = github.comments[0]["body"] = github.comments[120]["body"]
    project({"prompt.md": "Be kind."})
    assert action(pull).returncode == 0
    assert (len(github.comments), github.comments[0]["body"]) == (121, pasted)
    assert "✅ PASS" in github.comments[120]["body"]

    assert action(pull, args="--mode wrong").returncode == 2
    assert "gave no verdict" in github.comments[120]["body"]
    action(pull, args="--mode wrong", name="another job")
    action(pull, args="--mode wrong", name="a silent job", comment="false")
    assert len(github.comments) == 122


def test_a_fork_s_shallow_checkout_gets_its_verdict(action, pull, github, git, tmp_path_factory):
    git("checkout -q --detach main")
    git("merge -q --no-ff -m merge change")
    clone = tmp_path_factory.mktemp("checkout")
    git("clone -q --depth 1", Path.cwd().as_uri(), clone)
    done = action(pull, clone, token="reader", args="--report-only --json 'my report.json'")
    assert (done.returncode, done.outputs["verdict"], github.comments) == (0, "block", [])
    assert done.outputs["json"] == str(clone / "my report.json")
    assert "::warning::The comment was not written" in done.stdout


def test_a_push_is_compared_with_the_commit_before_and_a_schedule_with_the_baseline(
    action, pull, cli
):
    cli("run")
    cli("accept")
    assert action({"before": pull["pull_request"]["base"]["sha"]}).outputs["verdict"] == "block"
    assert action({"schedule": "0 2 * * 1"}).outputs["verdict"] == "pass"


def test_the_guide_names_the_action_s_inputs(guide):
    assert set(re.findall(r"^\| `(\S+)` \| \D", guide.text, re.M)) == ACTION["inputs"].keys()


def test_the_guide_s_gitlab_job_leaves_its_artifacts(pull, guide):
    job = yaml.safe_load(guide.blocks["yaml"][2])["prompts"]
    base = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": pull["pull_request"]["base"]["sha"]}
    assert bash("\n".join(job["script"]), base).returncode == 1
    for name in (*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"]):
        assert "不清楚" in Path(name).read_text(encoding="utf-8")


def test_the_guide_s_gitlab_job_compares_merged_results_with_the_target_s_tip(pull, guide):
    job = yaml.safe_load(guide.blocks["yaml"][2])["prompts"]
    variables = {
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": pull["pull_request"]["base"]["sha"],
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "HEAD",  # the bad edit is already on the target
    }
    assert bash("\n".join(job["script"]), variables).returncode == 0


def test_recordings_made_before_a_push_let_ci_replay(cli, pull, git, model, monkeypatch):
    assert cli("compare --old main --mode replay").code == 3
    cli("compare --old main")
    git.commit()
    git("clean -qfdx")
    model.stop()
    monkeypatch.delenv("LLM_BASE_URL")
    monkeypatch.delenv("LLM_MODEL")
    assert cli("compare --old main --mode replay").code == 1
