"""What installing the package and running an application need of Windows."""

import os
import sys
import urllib.request
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

import promptward

STORE_PYTHON = (
    r"C:\Users\{user}\AppData\Local\Packages\PythonSoftwareFoundation.Python.3.13_qbz5n2kfra8p0"
    r"\LocalCache\local-packages\Python313\site-packages"
)


def test_every_file_fits_260_characters_under_the_microsoft_store_python():
    package = Path(promptward.__file__).parent
    longest = max((str(path.relative_to(package.parent)) for path in package.rglob("*")), key=len)
    assert len(STORE_PYTHON.format(user="u" * 20) + "\\" + longest) < 260


@pytest.fixture
def proxies(project, cli, monkeypatch):
    """The proxy and the exceptions that an application gets on a system that has a proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # As Python reads it from the registry. Nothing is sent there.
    monkeypatch.setattr(urllib.request, "getproxies", lambda: {"https": "http://127.0.0.1:7890"})
    code = "import os; print(os.environ.get('https_proxy'), os.environ['no_proxy'])"
    suite = {"target": {"command": [sys.executable, "-S", "main.py"]}, "cases": "cases.json"}
    project({"main.py": code, "promptward.yaml": suite, "cases.json": [{"id": "a", "input": "hi"}]})
    return lambda: cli("run --mode mock --json out.json").cases["a"]["output"].split()


@pytest.mark.parametrize(
    ("exceptions", "direct"),
    [
        (None, "localhost,127.0.0.1"),
        ("localhost;10.*;192.168.*.*;<local>", "localhost,10.0.0.0/8,192.168.0.0/16,127.0.0.1"),
        ("*.corp.test; http://crm:81;a*b;[::1];", "localhost,.corp.test,crm:81,127.0.0.1"),
        ("crm;*", "*"),
    ],
)
def test_an_application_keeps_the_proxy_of_windows_with_its_exceptions(
    proxies, monkeypatch, exceptions, direct
):
    def value(key, name):
        if exceptions is None or name != "ProxyOverride":
            raise FileNotFoundError
        return exceptions, 1

    registry = SimpleNamespace(
        HKEY_CURRENT_USER=0, OpenKey=lambda *_: nullcontext(), QueryValueEx=value
    )
    monkeypatch.setitem(sys.modules, "winreg", registry)
    monkeypatch.setitem(sys.modules, "_scproxy", None)
    assert proxies() == ["http://127.0.0.1:7890", direct]


def test_an_application_keeps_the_exceptions_of_macos(proxies, monkeypatch):
    system = SimpleNamespace(_get_proxy_settings=lambda: {"exceptions": ("*.local", "172.16/12")})
    monkeypatch.setitem(sys.modules, "winreg", None)
    monkeypatch.setitem(sys.modules, "_scproxy", system)
    assert proxies()[1] == "localhost,.local,172.16.0.0/12,127.0.0.1"


@pytest.mark.parametrize(("own", "direct"), [("crm", "crm,127.0.0.1"), ("*", "*")])
def test_a_users_own_exceptions_overrule_the_system(proxies, monkeypatch, own, direct):
    monkeypatch.setenv("NO_PROXY", own)
    assert proxies() == ["None", direct]
