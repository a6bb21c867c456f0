"""A full disk, and a folder that may not be written."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import promptward
from promptward.reports import REPORTS

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX limits and modes")


def room(size):
    """No file can grow past `size`: the system writes what fits, and then refuses."""
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


def contents(folder=Path()):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_spending_stops_when_a_reply_cannot_be_kept(shop, model, cli, finish, opened):
    cli("run")
    model.requests.clear()
    size = max(path.stat().st_size for path in shop.glob(".promptward/recordings/*"))
    code, said = finish("run --repeat 2", first=room(size + 40))
    assert (code, "cannot write .promptward/recordings/" in said) == (3, True)
    assert 1 <= len(model.requests) <= 4
    assert opened()["replies"] == 24
    ended = cli("run --repeat 2 --json out.json")
    assert (ended.code, ended.json["calls"]["live"], opened()["replies"]) == (0, 24, 48)


def test_a_disk_that_really_fills_up(shop, model, cli, finish, opened):
    model.reply = "退款" * 500
    mount = "mount -t tmpfs -o size=64k none .promptward"
    Path(".promptward").mkdir()
    own = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if not shutil.which("unshare") or subprocess.run([*own, mount], capture_output=True).returncode:
        pytest.skip("this system gives a process no file system of its own")
    script = f'{mount} && "$@"; code=$?; cp -r .promptward kept; exit $code'
    code, said = finish("run", under=[*own, script, "sh"])
    assert (code, "No space left on device" in said) == (3, True)
    shutil.copytree("kept", ".promptward", dirs_exist_ok=True)
    kept = opened()["replies"]
    assert 0 < kept < len(model.requests) <= kept + 4
    ended = cli("run --json out.json")
    assert (ended.code, ended.json["calls"]["live"]) == (0, 24 - kept)


@pytest.mark.parametrize(
    ("job", "exit_code"), [("run", 3), ("compare --old old.md --new new.md", 1)]
)
def test_reports_that_do_not_fit_leave_the_old_ones(shop, cli, finish, job, exit_code):
    line = job + "".join(f" --{kind} out{entry.suffix}" for kind, entry in REPORTS.items())
    cli(line)
    before = contents()
    code, said = finish(line, first=room(100))
    assert (code, contents()) == (exit_code, before)
    assert "was not stored" in said
    assert all(f"cannot write out{entry.suffix}" in said for entry in REPORTS.values())


def test_a_baseline_that_does_not_fit_leaves_the_old_one(shop, cli, finish):
    assert [cli(line).code for line in ("run", "accept", "run --repeat 2")] == [0, 0, 0]
    before = contents()
    code, said = finish("accept", first=room(1000))
    assert (code, contents()) == (3, before)
    assert "cannot write .promptward/baseline.json" in said


@pytest.mark.parametrize("line", ["run --mode replay", "history"])
def test_a_log_that_does_not_fit_is_no_block(shop, cli, finish, line):
    cli("run")
    with Path("log").open("wb") as log:
        code, said = finish(line, first=room(10), stdout=log)
    assert (code, said) == (3, "Error: File too large.\n")


@pytest.fixture
def read_only(shop, finish):
    """Runs a command that may read the project and write none of it, even for root."""
    under = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    if os.geteuid():
        under = []
    elif not shutil.which("setpriv") or subprocess.run([*under, "true"]).returncode:
        pytest.skip("root cannot give up its right to write here")

    def attempt(line):
        before = contents()
        subprocess.run(["chmod", "-R", "a-w", shop], check=True)
        try:
            return finish(line, under=under)
        finally:
            subprocess.run(["chmod", "-R", "u+w", shop], check=True)
            assert contents() == before

    return attempt


def test_a_read_only_folder_replays_and_pays_for_nothing(model, read_only):
    code, said = read_only("run")
    assert (code, model.requests, "Permission denied" in said) == (3, [], True)
    promptward.compare("old.md", "new.md")
    model.requests.clear()
    code, said = read_only("compare --old old.md --new new.md")
    assert (code, "was not stored" in said) == (1, True)
    code, said = read_only("run --repeat 9")
    assert (code, model.requests, "Permission denied" in said) == (3, [], True)
