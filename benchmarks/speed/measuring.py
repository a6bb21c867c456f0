"""The work that every tool is given, and what one command uses to do it. Linux only."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

HERE = Path(__file__).resolve().parent
PROMPT = "You are a shop's help desk. Answer briefly."
EXPECT = {"contains": "refund", "not_contains": "sorry", "regex": r"\d+ days"}
WORK = ["run", "--prompt", "prompt.txt", "--cases", "cases.json", "--concurrency", "64"]
PROMPTWARD = Path(sys.executable).with_name("promptward")
RUN = [PROMPTWARD, *WORK]
REPLAY = [*RUN, "--mode", "replay"]
BARE = [sys.executable, HERE / "with_aiohttp.py"]
_QUIET = {
    f"PROMPTFOO_DISABLE_{what}": "1"
    for what in ("TELEMETRY", "UPDATE", "SHARING", "REMOTE_GENERATION")
}


class Used(NamedTuple):
    cpu: float
    wall: float
    mib: float


def middle(measures: list[Used]) -> Used:
    return Used(*map(median, zip(*measures, strict=True)))


@contextmanager
def endpoint(delay: float) -> Iterator[str]:
    command = [sys.executable, HERE / "endpoint.py", str(delay)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


@contextmanager
def workplace(count: int) -> Iterator[Path]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "prompt.txt").write_text(PROMPT)
        with (folder / "cases.json").open("w") as file:  # in pieces: see `measure`
            for number in range(count):
                case = {"id": f"c{number}", "input": question(number), "expect": EXPECT}
                file.write(",["[number == 0] + json.dumps(case) + "\n")
            file.write("]")
        yield folder


def question(number: int) -> str:
    return f"How do I get a refund for order {number}?"


def environment(folder: Path, url: str) -> dict[str, str]:
    model = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "LLM_MODEL": "bench"}
    own = {"HOME": str(folder), "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
    return model | _QUIET | own | {"PYTHONPATH": str(HERE.parents[1] / "src")}


def measure(command: list[str | Path], folder: Path, url: str, calls: int) -> Used:
    """Fails unless every case passed after exactly `calls` calls.

    A child's peak memory is never less than this process's, which must therefore stay small.
    """
    variables = environment(folder, url)
    before, began = _served(url), time.perf_counter()
    with TemporaryFile() as said:
        process = subprocess.Popen(command, cwd=folder, env=variables, stdout=said, stderr=said)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        if process.returncode or _served(url) - before != calls:
            said.seek(0)
            made = f"{_served(url) - before} of {calls} calls"
            sys.exit(
                f"{command} failed after {made}:\n{said.read()[-2000:].decode(errors='replace')}"
            )
    return Used(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)


def _served(url: str) -> int:
    with build_opener(ProxyHandler({})).open(f"{url}/served") as response:
        return int(response.read())
