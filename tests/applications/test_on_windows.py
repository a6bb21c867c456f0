"""What installing the package and running an application need of Windows."""

import os
import sys
import urllib.request
from pathlib import Path

import promptward

STORE_PYTHON = (
    r"C:\Users\{user}\AppData\Local\Packages\PythonSoftwareFoundation.Python.3.13_qbz5n2kfra8p0"
    r"\LocalCache\local-packages\Python313\site-packages"
)


def test_every_file_fits_260_characters_under_the_microsoft_store_python():
    package = Path(promptward.__file__).parent
    longest = max((str(path.relative_to(package.parent)) for path in package.rglob("*")), key=len)
    assert len(STORE_PYTHON.format(user="u" * 20) + "\\" + longest) < 260


def test_an_application_keeps_the_systems_proxy_and_reaches_the_sandbox_directly(
    project, cli, monkeypatch
):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # As Python reads it from the registry. Nothing is sent there.
    monkeypatch.setattr(urllib.request, "getproxies", lambda: {"https": "http://127.0.0.1:7890"})
    code = "import os; print(os.environ['https_proxy'], os.environ['no_proxy'])"
    suite = {"target": {"command": [sys.executable, "-S", "main.py"]}, "cases": "cases.json"}
    project({"main.py": code, "promptward.yaml": suite, "cases.json": [{"id": "a", "input": "hi"}]})
    ended = cli("run --mode mock --json out.json")
    assert ended.cases["a"]["output"].split() == ["http://127.0.0.1:7890", "127.0.0.1"]
