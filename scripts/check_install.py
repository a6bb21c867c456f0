"""Install promptward as users do, outside the checkout, and run its main job.

python scripts/check_install.py [PYTHON [TEST...]]

A wheel goes into an environment of PYTHON, which then also runs these tests against it. The
committed source goes by git URL into an environment of this Python.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UV = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
BIN = "Scripts" if os.name == "nt" else "bin"
BLOCKED = 1


def run(*command: str | Path, folder: Path, expected: int = 0) -> None:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    ended = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
    )
    if ended.returncode != expected:
        sys.exit(f"{ended.stdout}{ended.stderr}{command} exited with {ended.returncode}")


def try_out(source: str | Path, python: str, folder: Path) -> Path:
    """Install from `source`, and block the example's regression. Returns the environment."""
    folder.mkdir()
    home = folder / "venv"
    run(UV, "venv", "--python", python, home, folder=folder)
    run(UV, "pip", "install", "--python", home, source, folder=folder)
    command = home / BIN / "promptward"
    run(command, "demo", "--lang", "zh", folder=folder)
    run(command, "init", "suite", folder=folder)
    compare = "compare --old prompts/old.md --new prompts/new.md --mode replay --html report.html"
    run(command, *compare.split(), folder=folder / "suite", expected=BLOCKED)
    print(f"{source} runs on {python}")
    return home


def main(python: str = sys.executable, *tests: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        try_out(f"promptward @ git+{ROOT.as_uri()}", sys.executable, scratch / "git")
        run(UV, "build", "--wheel", "--out-dir", scratch, folder=ROOT)
        home = try_out(next(scratch.glob("*.whl")), python, scratch / "wheel")
        if tests:
            run(UV, "pip", "install", "--python", home, "-r", "requirements-dev.txt", folder=ROOT)
            run(home / BIN / "pytest", "-n", "auto", "--dist", "loadgroup", *tests, folder=ROOT)
            print(f"The tests pass on {python}")


if __name__ == "__main__":
    main(*sys.argv[1:])
