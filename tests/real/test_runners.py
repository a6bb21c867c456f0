"""The jobs of docs/ci.md, as printed, under local runners that need no container.

Each job installs promptward from a copy of the checkout. The model and GitHub's API are mocks.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from real_parts import ROOT, installed, program

pytestmark = pytest.mark.model

_, WORKFLOW, GITLAB_JOB = re.findall(
    r"(?s)```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8")
)[:3]


def git(line, folder="."):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@b.c", *line.split()]
    return subprocess.check_output(command, cwd=folder, encoding="utf-8").strip()


def commit(folder="."):
    for line in ("init -q", "add .", "commit -qm change"):
        git(line, folder)
    return git("rev-parse HEAD", folder)


@pytest.fixture
def published(tmp_path_factory):
    """A repository of promptward as it is in the checkout."""
    folder = tmp_path_factory.mktemp("published")
    for name in ("src", "scripts"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("action.yml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    commit(folder)
    return folder


@pytest.fixture
def change(project, model):
    """A repository whose `head` commit breaks the prompt of its `base`."""
    model.reply = lambda seen: "不清楚" if "rude" in seen.system else "七天内可以退款"
    suite = {"prompt": "prompt.md", "cases": "cases.json"}
    suite["model"] = {"name": "mock", "base_url": model.url}
    cases = [{"id": "refund", "input": "怎么退款", "expect": {"contains": "七天"}}]
    project({"promptward.yaml": suite, "cases.json": cases, "prompt.md": "Help."})
    project({".github/workflows/prompts.yml": WORKFLOW, ".gitlab-ci.yml": GITLAB_JOB})
    base = commit()
    project({"prompt.md": "Be rude."})
    git("remote add origin http://127.0.0.1/shop/bot.git")  # runners want one
    return SimpleNamespace(base=base, head=commit())


@pytest.fixture
def runner(tmp_path_factory):
    """Runs a command on what looks like a new machine: a Python with pip, and no promptward."""
    home = tmp_path_factory.mktemp("runner")

    def run(*command, **variables):
        subprocess.run([sys.executable, "-m", "venv", home / "python"], check=True)
        path = [str(home / "python/bin"), str(Path(command[0]).parent), os.defpath]
        variables |= {"PATH": os.pathsep.join(path), "PYTHONPATH": ""}
        variables |= {f"XDG_{kind}_HOME": str(home) for kind in ("CACHE", "CONFIG", "DATA")}
        done = subprocess.run(
            command,
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=1200,
        )
        print(done.stdout)
        return done

    return run


def test_the_workflow_blocks_a_pull_request_and_comments(change, published, runner, github, model):
    act = program(installed("act"), "act")
    pull = {"number": 7, "base": {"sha": change.base}, "head": {"sha": change.head}}
    Path("event.json").write_text(json.dumps({"pull_request": pull}))
    done = runner(
        *(act, "pull_request", "--eventpath=event.json", "--platform=ubuntu-latest=-self-hosted"),
        *("--action-offline-mode", "--no-cache-server", "--container-daemon-socket=-"),
        f"--local-repository=OWNER/promptward@main={published}",
        f"--env=GITHUB_API_URL=http://127.0.0.1:{github.server_port}",
        "--env=GITHUB_REPOSITORY=shop/bot",
        *("--secret=GITHUB_TOKEN=writer", "--secret=LLM_API_KEY=dummy-key"),
        ACT_DISABLE_VERSION_CHECK="1",
    )
    assert done.returncode == 1 and "verdict=block" in done.stdout
    [comment] = github.comments
    assert "BLOCK" in comment["body"] and "不清楚" in comment["body"]
    assert model.requests[0].headers["Authorization"] == "Bearer dummy-key"


def test_the_gitlab_job_blocks_a_merge_request_and_keeps_its_reports(change, published, runner):
    home = installed("gitlab")
    variables = {
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": change.base,
        "PROMPTWARD_REPOSITORY": published.as_uri(),
    }
    done = runner(
        *(program(home, "node"), home / "npm/node_modules/.bin/gitlab-ci-local"),
        *("--force-shell-executor", "--shell-isolation", "--no-color"),
        *(f"--variable={name}={value}" for name, value in variables.items()),
    )
    assert done.returncode == 1 and "BLOCK" in done.stdout
    # This runner keeps a job's `paths`, and leaves its JUnit report where it was written.
    for name in ("artifacts/prompts/report.html", "builds/prompts/junit.xml"):
        assert "不清楚" in Path(".gitlab-ci-local", name).read_text("utf-8")
