import gc
import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
import trustme
from click.testing import CliRunner
from hypothesis import settings
from model_server import ModelServer

from promptward.cli import promptward

pytest_plugins = ["browser", "mock_github", "real_model"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """Collect garbage seldom, as the command does: a search of pytest's large heap finds little."""
    gc.set_threshold(100_000)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    """No test may reach the developer's own endpoint, or depend on their locale."""
    for name in os.environ:
        if name.startswith(("LLM_", "OPENAI_", "ANTHROPIC_", "LC_", "LANG", "FORCE_COLOR")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PROMPTWARD_LANG", raising=False)
    monkeypatch.setenv("LC_ALL", "C.UTF-8")


@pytest.fixture(scope="session")
def lone_authority(tmp_path_factory):
    file = tmp_path_factory.mktemp("authority") / "ca.pem"
    trustme.CA().cert_pem.write_to_path(file)
    return file


@pytest.fixture(autouse=True)
def no_system_authorities(request, monkeypatch, lone_authority):
    """Each HTTP client would read all the system's certificates, which only real parts need."""
    if not request.node.get_closest_marker("model"):
        monkeypatch.delenv("SSL_CERT_DIR", raising=False)
        monkeypatch.setenv("SSL_CERT_FILE", str(lone_authority))


@pytest.fixture
def servers():
    """Starts further scripted endpoints: `other = servers()`."""
    started = []

    def start(**options):
        started.append(ModelServer(**options))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def model(servers, monkeypatch):
    """A scripted endpoint, named by LLM_BASE_URL and LLM_MODEL."""
    server = servers()
    monkeypatch.setenv("LLM_BASE_URL", server.url)
    monkeypatch.setenv("LLM_MODEL", "test-model")
    return server


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty working folder. `project({name: content})` writes text, bytes or data as JSON."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            if not isinstance(content, str | bytes):
                content = json.dumps(content, ensure_ascii=False, indent=1)
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path

    return write


@dataclass
class Ended:
    code: int
    output: str  # standard output and standard error

    @property
    def json(self):
        """What `--json out.json` wrote."""
        return json.loads(Path("out.json").read_text(encoding="utf-8"))

    @property
    def cases(self):
        return {case["id"]: case for case in self.json["cases"]}


@pytest.fixture
def cli(project):
    """`cli("run --json out.json", "a further argument")` runs the command in this process."""

    def invoke(line, *more, input=None):
        arguments = [*line.split(), *map(str, more)]
        result = CliRunner().invoke(promptward, arguments, input=input, catch_exceptions=False)
        return Ended(result.exit_code, result.output)

    return invoke
