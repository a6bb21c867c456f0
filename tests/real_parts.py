"""Installs the real parts that tests/real runs against, each in a folder of `.parts`.

`dev.py real` sets INSTALL_PARTS, and a part is then installed when a test first asks for it.
A test whose part is missing is skipped, with the reason.
"""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PARTS = ROOT / ".parts"
REAL = ROOT / "tests/real"

UV = [sys.executable, "-m", "uv"]
VISION_MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


def installed(name):
    """The folder of a part, or of the SDK of an application in tests/real/apps."""
    if reason := _why_missing(name):
        pytest.skip(f"{name} is not installed: {reason}")
    return PARTS / name


def program(home, name):
    """A program in a part's environment."""
    return str(home / ("Scripts" if os.name == "nt" else "bin") / name)


@cache
def _why_missing(name):
    home = PARTS / name
    commands = RECIPES.get(name, _sdk)(home)
    receipt, wanted = home / "installed.txt", _receipt(commands)
    if receipt.exists() and receipt.read_text("utf-8") == wanted:
        return None
    if not os.environ.get("INSTALL_PARTS"):
        return "run scripts/dev.py real"
    shutil.rmtree(home, ignore_errors=True)
    PARTS.mkdir(exist_ok=True)
    environment = os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    for first, *rest in commands:
        try:
            command = [shutil.which(first) or first, *rest]
            done = subprocess.run(command, env=environment, capture_output=True)
        except FileNotFoundError:
            return f"it takes {first}, which is not on the path. See CONTRIBUTING.md."
        if done.returncode:
            return done.stderr.decode(errors="replace").strip()[-500:] or f"{first} failed"
    receipt.write_text(wanted, "utf-8")
    return None


def _receipt(commands):
    """The commands, and the project's files that they read: a change to either installs anew."""
    words = [word for command in commands for word in command]
    paths = [word for word in words if isinstance(word, Path) and PARTS not in word.parents]
    return "\n".join([*map(str, words), *(p.read_text("utf-8") for p in paths if p.is_file())])


def _pypi(home, *packages):
    return [
        [*UV, "venv", "--allow-existing", "--python", sys.executable, home],
        [*UV, "pip", "install", "--python", home, *packages],
    ]


def _conda(home, *packages):
    channel = ["--override-channels", "--channel", "conda-forge"]
    return [["micromamba", "create", "--yes", "--quiet", "--prefix", home, *channel, *packages]]


def _npm(home, *packages):
    quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts"]
    return [["npm", "install", "--prefix", home, *quiet, *packages]]


def _sdk(home):
    application = REAL / "apps" / home.name
    if (listed := application / "requirements.txt").exists():
        return _pypi(home, "--requirement", listed)
    packages = json.loads((application / "package.json").read_bytes())["dependencies"]
    return _npm(home, *(f"{name}@{version}" for name, version in packages.items()))


def _vision(home):
    """pip installs torch, since a machine's pip may be set to find a smaller build for its CPU."""
    files = ["--include", "*.json", "--include", "*.txt", "--include", "*.safetensors"]
    return [
        *_pypi(home, "pip"),
        [program(home, "python"), "-m", "pip", "install", "--no-compile", "torch==2.13.0"],
        *_pypi(home, "transformers[serving]==5.27.1", "pillow"),
        [program(home, "hf"), "download", VISION_MODEL, "--local-dir", home / "model", *files],
    ]


def _names(home):
    """The "names" extra and spaCy's English model, as a folder to put on the import path."""
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    packages = extras["optional-dependencies"]["names"]
    return [
        *_conda(home, "--no-deps", "spacy-model-en_core_web_sm=3.8.0"),
        [*UV, "pip", "install", "--python", sys.executable, "--target", home, *packages],
    ]


def _windows(home):
    """Python for Windows, with this checkout installed in it. Wine itself is the system's."""
    for_windows = ["--python-platform", "windows", "--python-version", "3.12"]
    target = ["--target", home / "Lib/site-packages", *for_windows]
    compiler, missing = "x86_64-w64-mingw32-gcc", "bcryptprimitives"
    return [
        ["wine", "--version"],
        [compiler, "--version"],
        *_conda(home, "--platform", "win-64", "python=3.12"),
        [*UV, "pip", "install", *target, "-r", ROOT / "pyproject.toml", "--editable", ROOT],
        [compiler, "-shared", "-o", home / f"{missing}.dll", REAL / f"parts/{missing}.c"],
    ]


RECIPES = {
    "ollama": lambda home: _conda(home, "ollama=0.24.0=cpu*"),
    "vision": _vision,
    "litellm": lambda home: _pypi(home, "litellm[proxy]==1.108.22"),
    "phoenix": lambda home: _pypi(
        home,
        "arize-phoenix==20.26.1",
        "openinference-instrumentation-openai==0.1.81",
        "openai==3.76.1",
        "opentelemetry-sdk==1.45.1",  # 1.46 lacks a class that Phoenix imports
    ),
    "act": lambda home: _conda(home, "act=0.2.87"),
    "gitlab": lambda home: (
        _conda(home, "nodejs>=22", "rsync") + _npm(home / "npm", "gitlab-ci-local@4.75.1")
    ),
    "windows": _windows,
    "names": _names,
}
