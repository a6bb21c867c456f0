"""A LiteLLM proxy between promptward and the smallest model."""

import json
import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from real_parts import REAL, installed, program
from real_servers import free_port, running

pytestmark = pytest.mark.model

KEY = "sk-only-for-this-test-0123456789abcdef"
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": True,
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": True,
    "LITELLM_LOCAL_BLOG_POSTS": True,
    "LITELLM_LOCAL_AUTOROUTER_PRESETS": True,
    "LITELLM_LOCAL_POLICY_TEMPLATES": True,
    "LITELLM_TELEMETRY_DISABLED": True,
}


@pytest.fixture(scope="module")
def proxy(request, tmp_path_factory):
    """Has the `model`'s settings, and the `log` of its calls."""
    home, folder, port = installed("litellm"), tmp_path_factory.mktemp("litellm"), free_port()
    behind = request.getfixturevalue("smallest_model")
    route = {"model": f"hosted_vllm/{behind.name}", "api_base": behind.url}
    settings = {
        "model_list": [{"model_name": "small", "litellm_params": route}],
        "litellm_settings": {"callbacks": "call_log.log"},
        "general_settings": {"master_key": KEY},
    }
    (folder / "config.yaml").write_text(json.dumps(settings))
    shutil.copy(REAL / "parts/call_log.py", folder)
    command = [program(home, "litellm"), "--config", "config.yaml"]
    command += ["--host", "127.0.0.1", "--port", port]
    url = f"http://127.0.0.1:{port}"
    with running(command, f"{url}/health/liveliness", folder, OFFLINE):
        model = {"name": "small", "base_url": f"{url}/v1", "api_key_env": "PROXY_KEY"}
        yield SimpleNamespace(model=model, log=folder / "calls.jsonl")


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("provider", ["openai", "anthropic", "openai-responses"])
def test_a_regression_is_blocked_and_the_proxy_s_log_becomes_cases(
    proxy, provider, stream, atlas, cli, monkeypatch
):
    monkeypatch.setenv("PROXY_KEY", KEY)
    proxy.log.write_text("")
    atlas(proxy.model | {"provider": provider, "stream": stream})
    ended = cli("compare --old old.md --json out.json")
    print(ended.output)
    assert (ended.code, ended.cases["france"]["change"]) == (1, "regressed")

    deadline = time.monotonic() + 60  # the proxy logs a call after answering it
    while proxy.log.read_bytes().count(b"\n") < ended.json["calls"]["live"]:
        assert time.monotonic() < deadline
        time.sleep(0.2)
    shutil.copy(proxy.log, ".")
    assert cli("import calls.jsonl -o imported.yaml").code == 0
    cases = yaml.safe_load(Path("imported.yaml").read_bytes())
    served = {case["input"]: case["description"] for case in cases}
    assert len(served) == 2 and "Paris" in served["What is the capital of France?"]


@pytest.mark.parametrize(
    ("key", "name", "advice"),
    [("sk-wrong", "small", "PROXY_KEY"), (KEY, "absent", "Check the model name")],
    ids=["key", "model"],
)
def test_a_wrong_key_or_model_is_named(proxy, key, name, advice, atlas, cli, monkeypatch):
    monkeypatch.setenv("PROXY_KEY", key)
    atlas(proxy.model | {"name": name})
    ended = cli("run --json out.json")
    assert ended.code == 3 and key not in ended.output
    assert advice in json.dumps(ended.cases["france"])
