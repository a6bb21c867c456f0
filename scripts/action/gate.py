"""What action.yml runs: compare, write the job summary, comment, and end as promptward did.

It needs only the standard library, since it may have to install promptward first.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import traceback
import venv
from http.client import HTTPException
from pathlib import Path
from typing import Any

from comment import PullRequest

ROOT = Path(__file__).resolve().parents[2]
CRASHED = 70
NO_VERDICT = "## ❓ promptward gave no verdict\n\nThe job's log says why.\n"
STRICT = "\nThis job runs with `--strict`, so a conditional verdict fails it.\n"


def promptward() -> str:
    """The one that the job installed, else this action's own, which sees the job's packages."""
    if installed := shutil.which("promptward"):
        return installed
    if sys.version_info < (3, 11):  # noqa: UP036 - the runner chooses this Python
        raise ValueError("it needs Python 3.11 or later. Add actions/setup-python.")
    home = Path(tempfile.mkdtemp(dir=os.environ["RUNNER_TEMP"]))
    venv.create(home, system_site_packages=True, with_pip=True)
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    pip = [scripts / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, ROOT], check=True)
    return str(scripts / "promptward")


def git(*arguments: str) -> str:
    """What git prints; nothing if it fails."""
    done = subprocess.run(["git", *arguments], capture_output=True)
    return "" if done.returncode else done.stdout.decode(errors="replace").strip()


def base_of(event: dict[str, Any]) -> str:
    """The commit that the change was made to, fetched if the checkout lacks it."""
    if pull := event.get("pull_request"):
        # A pull request is checked out merged into its base's tip, which the event may lag.
        head = git("cat-file", "commit", "HEAD").partition("\n\n")[0].splitlines()
        parents = [line.split()[1] for line in head if line.startswith("parent ")]
        base = parents[0] if parents[1:] == [pull["head"]["sha"]] else pull["base"]["sha"]
    else:
        base = event.get("merge_group", {}).get("base_sha") or event.get("before", "")
    if not base.strip("0"):  # a schedule, or a new branch
        return "baseline"
    if not git("cat-file", "-t", base):
        shallow = git("rev-parse", "--is-shallow-repository") == "true"
        git("fetch", "--no-tags", *["--depth=1"] * shallow, "origin", base)
    return str(base)


def compare(old: str, flags: list[str]) -> tuple[int, dict[str, Path]]:
    """The exit code, and the reports that were written: where `flags` say, if they do."""
    folder = Path(tempfile.mkdtemp(dir=os.environ["RUNNER_TEMP"]))
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    parser.add_argument("--json", type=Path, default=folder / "promptward.json")
    parser.add_argument("--markdown", type=Path, default=folder / "promptward.md")
    named, flags = parser.parse_known_args(flags)
    reports = {kind: path.absolute() for kind, path in vars(named).items()}
    for kind, path in reports.items():
        path.unlink(missing_ok=True)  # an earlier step's verdict must not pass for this one's
        flags.append(f"--{kind}={path}")
    command, resume = [promptward(), "compare", f"--old={old}", *flags], os.urandom(16).hex()
    print(f"::stop-commands::{resume}", flush=True)  # the runner must not obey a model's answer
    code = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "utf-8"}).returncode
    print(f"\n::{resume}::", flush=True)
    if code == CRASHED:
        print("::error::promptward crashed. Set PROMPTWARD_TRACEBACK=1 to see the traceback.")
    return code, {kind: path for kind, path in reports.items() if path.exists()}


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def main() -> int:
    # Taken out of the environment, so that the application under test is not handed the token.
    names = ("old", "args", "folder", "comment", "name", "token")
    given = {name: os.environ.pop(f"PROMPTWARD_ACTION_{name.upper()}", "") for name in names}
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    try:
        flags = shlex.split(given["args"].replace("\\", "/"))
        code, reports = compare(given["old"] or base_of(event), flags)
    except (ValueError, OSError, subprocess.CalledProcessError) as error:
        print(f"::error::promptward could not be started: {error}")
        code, reports = 2, {}
    verdict = (
        json.loads(reports["json"].read_bytes()).get("verdict", "") if "json" in reports else ""
    )
    summary = reports["markdown"].read_text("utf-8") if "markdown" in reports else NO_VERDICT
    summary += STRICT * (verdict == "conditional" and code == 1)
    append("GITHUB_STEP_SUMMARY", summary)
    outputs = {"verdict": verdict, **reports}
    append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    if (pull := event.get("pull_request")) and given["comment"].lower() != "false":
        job = [os.environ["GITHUB_WORKFLOW"], os.environ["GITHUB_JOB"], given["folder"]]
        try:
            PullRequest(pull["number"], given["token"]).keep_comment(
                given["name"] or "/".join(job), f"{summary}\n{pull['head']['sha']}\n"
            )
        except (OSError, ValueError, HTTPException) as error:
            print(
                f"::warning::The comment was not written ({error}). It takes `pull-requests: "
                "write`, which a fork's token lacks. The job summary holds the same report."
            )
    return code


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Exception:  # Python's own exit code, 1, would read as "block"
        traceback.print_exc()
        print("::error::The promptward action crashed. This is not a verdict.")
        sys.exit(CRASHED)
