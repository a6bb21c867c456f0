"""Traces of real calls, stored by Phoenix and exported from it."""

import os
import subprocess
from pathlib import Path

import pytest
import yaml
from real_parts import REAL, installed, program
from real_servers import free_port, running

pytestmark = pytest.mark.model

QUESTIONS = ["What is the capital of France?", "怎么退款？我的手机是13812345678"]
OFFLINE = {"PHOENIX_TELEMETRY_ENABLED": "false", "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false"}


@pytest.fixture(scope="module")
def exports(request, tmp_path_factory):
    """The folder of the exported files."""
    home, folder, port = installed("phoenix"), tmp_path_factory.mktemp("phoenix"), free_port()
    model, url = request.getfixturevalue("smallest_model"), f"http://127.0.0.1:{port}"
    settings = {"HOST": "127.0.0.1", "PORT": port, "GRPC_PORT": free_port(), "WORKING_DIR": folder}
    settings["DISABLE_AGENT_ASSISTANT"] = "true"
    variables = OFFLINE | {f"PHOENIX_{name}": value for name, value in settings.items()}
    with running([program(home, "phoenix"), "serve"], f"{url}/healthz", folder, variables):
        command = [program(home, "python"), REAL / "parts/traced.py", url, model.url, *QUESTIONS]
        subprocess.run(command, cwd=folder, env=os.environ | OFFLINE, check=True, timeout=900)
    return folder


@pytest.mark.parametrize("file", ["page.json", "otlp.json", "table.jsonl", "table.csv"])
def test_an_export_becomes_cases(exports, file, cli):
    imported = cli("import -o imported.yaml", exports / file)
    assert imported.code == 0, imported.output
    cases = {case["input"]: case for case in yaml.safe_load(Path("imported.yaml").read_bytes())}
    assert cases.keys() == {QUESTIONS[0], "怎么退款？我的手机是[PHONE]"}
    assert all("Served: " in case["description"] for case in cases.values())
    looked_up = {"find": [{"args": {"page": 7}, "result": "Paris"}]}
    assert cases[QUESTIONS[0]]["tool_results"] == looked_up
