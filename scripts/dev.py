"""Work on promptward from a checkout. Needs only Python: it installs the rest under the checkout.

python scripts/dev.py demo      replay a real comparison; no key, no model
python scripts/dev.py test      run the tests; further arguments go to pytest
python scripts/dev.py real      run the slower tests, on real models, SDKs and runners
python scripts/dev.py lowest    test with the lowest declared version of each dependency
python scripts/dev.py installed try a wheel, on the Python that you name, and a git URL
python scripts/dev.py check     formatting, lint, types and layers
python scripts/dev.py model     serve a small real model; see --help
python scripts/dev.py record    record the examples again with that model
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Between them, these use every dependency.
BRIEF_TESTS = [
    "tests/checks/test_json.py",
    "tests/checks/test_text.py",
    "tests/files/test_sheets.py",
    "tests/providers/test_chat.py",
    "tests/providers/test_cost.py",
    "tests/reports/test_spreadsheet.py",
    "tests/applications/test_http_target.py",
    "tests/applications/test_sandbox.py",
    "tests/examples/test_demo.py",
    "tests/test_piping.py",
    "tests/test_usage.py",
]


def environment(folder: str, *requirements: str) -> Path:
    """The Python of a virtual environment, brought up to date. "." stands for promptward."""
    home = ROOT / folder
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not any(home.glob("**/site-packages/pip")):
        venv.create(home, with_pip=True, symlinks=os.name != "nt")
    for name in requirements:
        source = ROOT / ("pyproject.toml" if name == "." else name)
        installed = home / f"installed-{source.name}"
        if not installed.exists() or installed.read_bytes() != source.read_bytes():
            print(f"Installing what {source.name} lists into {folder}", file=sys.stderr)
            flag = "--editable" if name == "." else "--requirement"
            pip = [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            subprocess.run([*pip, flag, name], cwd=ROOT, stdout=sys.stderr, check=True)
            installed.write_bytes(source.read_bytes())
    return python


def run(*command: str | Path) -> None:
    subprocess.run(command, cwd=ROOT, check=True)


def tool(name: str) -> Path:
    return environment(".venv", "requirements-dev.txt", ".").with_name(name)


def demo(*arguments: str) -> None:
    run(environment(".venv", "."), "-m", "promptward", "demo", *arguments)


def test(*arguments: str) -> None:
    run(tool("pytest"), "--numprocesses", "auto", "--dist", "loadgroup", *arguments)


def real(*arguments: str) -> None:
    """Run the tests that need real parts, and let tests/real_parts.py install those."""
    os.environ["INSTALL_PARTS"] = "1"
    test("-m", "model", *arguments)


def lowest(*arguments: str) -> None:
    """Run tests in an environment of their own, with each dependency at its declared floor."""
    uv, home = tool("uv"), ROOT / ".venv-lowest"
    run(uv, "venv", "--quiet", "--clear", "--python", sys.executable, home)
    install = (uv, "pip", "install", "--quiet", "--python", home)
    run(*install, "--requirement", "requirements-dev.txt")
    run(*install, "--resolution", "lowest-direct", "--upgrade", "--editable", ".")
    pytest = home / ("Scripts" if os.name == "nt" else "bin") / "pytest"
    run(pytest, "--numprocesses", "auto", "--dist", "loadgroup", *(arguments or BRIEF_TESTS))


def installed(python: str = sys.executable, *tests: str) -> None:
    """Install from a wheel and a git URL, outside the checkout. Test the wheel on `python`."""
    run(tool("python"), "scripts/check_install.py", python, *(tests or BRIEF_TESTS))


def check() -> None:
    run(tool("ruff"), "format", "--check", ".")
    run(tool("ruff"), "check", ".")
    run(tool("mypy"), "--strict")
    run(tool("lint-imports"))
    run(tool("python"), "scripts/check_pages.py")


def model(*arguments: str) -> None:
    python = environment(".models/venv", "scripts/model/requirements.txt")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    run(python, "scripts/model/serve.py", *arguments)


def record(*arguments: str) -> None:
    for script in ("scripts/record_demo.py", "scripts/record_router.py"):
        run(environment(".venv", "."), script, *arguments)


def main() -> int | str:
    if sys.version_info < (3, 11):  # noqa: UP036 - any Python may be the one that starts this
        return "promptward needs Python 3.11 or later."
    commands = {
        command.__name__: command
        for command in (demo, test, real, lowest, installed, check, model, record)
    }
    name, *arguments = sys.argv[1:] or [""]
    if name not in commands or (name == "check" and arguments):
        print(__doc__)
        return 0 if name in ("-h", "--help") else 2
    try:
        commands[name](*arguments)
    except subprocess.CalledProcessError as failure:
        return failure.returncode
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
