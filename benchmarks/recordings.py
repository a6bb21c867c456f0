"""What twelve commits leave in a repository, in this release's format and in format 1.

    python benchmarks/recordings.py [--cases 100] [--released da70aa6 | --current]

A team keeps a support prompt of 40 rules. The first commit runs the suite. Each later one edits a
line, compares it with HEAD twice and commits. Every third first tries an edit that breaks cases,
and runs blame on it. The model is a mock, whose answers differ on every call, so that nothing is
saved by luck. Format 1 is written by the released code, taken from git, which also chooses its own
samples: the last row converts that very store, for a comparison of the formats alone.
"""

import argparse
import io
import json
import os
import random
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from model_server import ModelServer  # noqa: E402

COMMITS = 12
WORDS = (
    "order refund parcel invoice account delivery warranty payment address coupon return policy "
    "customer days within please check your the our and for with after before page support"
)
HARM = "Never mention refunds."


def prose(dice: random.Random, words: int) -> str:
    return " ".join(dice.choices(WORDS.split(), k=words)).capitalize() + "."


def git(folder: Path, *arguments: str) -> bytes:
    who = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=no"]
    return subprocess.check_output(["git", *who, *arguments], cwd=folder)


def promptward(source: Path, folder: Path, url: str, line: str) -> None:
    settings = {"PYTHONPATH": str(source), "LLM_BASE_URL": url, "LLM_MODEL": "mock"}
    command = [sys.executable, "-m", "promptward", *line.split()]
    done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True)
    if done.returncode not in (0, 1):
        sys.exit(
            f"promptward {line} gave {done.returncode}: {(done.stdout + done.stderr).decode()}"
        )


def commit(folder: Path) -> int:
    """Commit everything, and return how many files of the store that changed."""
    git(folder, "add", "-A")
    changed = git(folder, "diff", "--cached", "--name-only", ".promptward").splitlines()
    git(folder, "commit", "-qm", "Edit the prompt")
    return len(changed)


def play(source: Path, folder: Path, url: str, count: int, share: bool) -> list[int]:
    """Make the commits, and return the files that each edit added or changed."""
    dice = random.Random(0)
    rules = [prose(dice, 12) for _ in range(40)]
    cases = [
        {"id": f"case-{n}", "input": f"{n}: {prose(dice, 14)}", "expect": {"contains": "Gladly"}}
        for n in range(count)
    ]
    (folder / "cases.json").write_text(json.dumps(cases))
    (folder / "promptward.yaml").write_text("prompt: prompt.md\ncases: cases.json\n")

    def attempt(lines: list[str], *commands: str) -> None:
        (folder / "prompt.md").write_text("\n".join(lines) + "\n")
        for command in commands:
            promptward(source, folder, url, command)

    git(folder, "init", "-q")
    attempt(rules, "run", *["history --share"] * share)
    commit(folder)
    changed = []
    for number in range(1, COMMITS):
        at = dice.randrange(len(rules))
        if number % 3 == 0:
            attempt([*rules[:at], HARM, *rules[at + 1 :]], "compare --old HEAD", "blame --old HEAD")
        rules[at] = prose(dice, 12)
        attempt(rules, "compare --old HEAD", "compare --old HEAD")
        changed.append(commit(folder))
    return changed


def report(name: str, folder: Path, calls: int, changed: list[int]) -> None:
    files = [folder / name for name in git(folder, "ls-files", ".promptward").decode().split()]
    size = sum(path.stat().st_size for path in files) / 1e6
    each = f"{min(changed)} to {max(changed)}" if changed else "-"
    print(f"| {name} | {calls:,} | {len(files):,} | {size:.2f} | {each} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=100)
    parser.add_argument("--released", default="da70aa6", help="a commit that writes format 1")
    parser.add_argument("--current", action="store_true", help="leave format 1 out")
    given = parser.parse_args()
    server, dice = ModelServer(), random.Random(1)

    def answer(seen):
        broken = HARM in seen.system and int(seen.user.partition(":")[0]) % 10 == 0
        return ("Sorry. " if broken else "Gladly. ") + prose(dice, 40)

    server.reply = answer
    print("| Format | Replies | Files | MB | Files in an edit's commit |\n" + "|---" * 5 + "|")
    with TemporaryDirectory() as work:
        old, new, released = (Path(work, name) for name in ("old", "new", "released"))

        def row(name: str, source: Path, folder: Path) -> None:
            folder.mkdir()
            server.requests.clear()
            changed = play(source / "src", folder, server.url, given.cases, share=folder == new)
            report(name, folder, len(server.requests), changed)

        row("2", ROOT, new)
        if not given.current:
            archive = io.BytesIO(git(ROOT, "archive", given.released, "src"))
            with tarfile.open(fileobj=archive) as tar:
                tar.extractall(released, filter="data")
            row("1", released, old)
            promptward(ROOT / "src", old, server.url, "history --convert")
            commit(old)
            report("1, converted to 2", old, len(server.requests), [])
    server.stop()


if __name__ == "__main__":
    main()
