import os
import subprocess
import sys
from collections import Counter
from itertools import count
from pathlib import Path

import pytest

from promptward.store.baselines import Baselines, read_baseline
from promptward.store.comparisons import Comparisons
from promptward.store.recordings import Recordings
from promptward.store.reviews import Reviews
from promptward.store.runs import Runs, read_run


@pytest.fixture
def shop(project, model):
    """24 cases. `new.md` breaks q0, and every answer is a mock that was never given before."""
    serial = count()

    def reply(seen):
        broken = seen.system == "new" and seen.user == "q0"
        return f"{'不知道' if broken else '可以退款'} #{next(serial):04}"

    model.reply = reply
    cases = [{"id": f"q{n}", "input": f"q{n}", "expect": {"contains": "退款"}} for n in range(24)]
    suite = {"prompt": "old.md", "cases": "cases.json", "concurrency": 4}
    return project(
        {"old.md": "old", "new.md": "new", "cases.json": cases, "promptward.yaml": suite}
    )


@pytest.fixture
def start():
    """`start("run")` starts the command as a process, after the Python statements in `first`."""
    started = []

    def begin(line, first="", under=(), env=None, stdout=subprocess.PIPE):
        code = f"{first}\nfrom promptward.cli import main\nmain()"
        process = subprocess.Popen(
            [*under, sys.executable, "-B", "-c", code, *line.split()],
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=os.environ | (env or {}),
        )
        started.append(process)
        return process

    yield begin
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def finish(start):
    """Like `start`, but gives the exit code and all that was printed, which has no traceback."""

    def wait(line, encoding="utf-8", **how):
        process = start(line, **how)
        said = b"".join(filter(None, process.communicate(timeout=60))).decode(encoding)
        assert "Traceback" not in said
        return process.returncode, said

    return wait


@pytest.fixture
def opened():
    """Opens every file of a store, and counts what they hold."""

    def open_all(store=Path(".promptward")):
        runs = [read_run(path) for path in Runs(store).paths()]
        recordings = Recordings(store)
        keys = {key for pack in recordings.packs.paths() for key in recordings.packs.keys(pack)}
        keys |= {path.parent.name + path.stem for path in store.glob("recordings/*/*/*.jsonl")}
        return Counter(
            runs=len(runs),
            comparisons=sum(bool(Comparisons(store).of(run)) for run in runs),
            baselines=len([read_baseline(path) for path in Baselines(store).paths()]),
            reviews=len(Reviews(store).history()),
            replies=sum(
                len(recordings.replies(source, key))
                for source in recordings.sources()
                for key in keys
            ),
        )

    return open_all
