"""`provider: ollama`, against Ollama with the smallest model."""

import os
import subprocess

import pytest
from real_parts import ROOT, installed, program
from real_servers import free_port, running

pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def ollama(request, tmp_path_factory):
    """The model's settings."""
    command = program(installed("ollama"), "ollama")
    weights = ROOT / f".models/{request.getfixturevalue('smallest_model').name}.gguf"
    home, address = tmp_path_factory.mktemp("ollama"), f"127.0.0.1:{free_port()}"
    variables = {"HOME": str(home), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    variables["OLLAMA_MODELS"] = str(home / "models")
    (home / "Modelfile").write_text(f"FROM {weights}\nPARAMETER num_thread 1\n", "utf-8")
    with running([command, "serve"], f"http://{address}", home, variables):
        create = [command, "create", "small"]
        subprocess.run(
            create, cwd=home, env=os.environ | variables, check=True, capture_output=True
        )
        yield {"provider": "ollama", "name": "small", "base_url": f"http://{address}/v1"}


@pytest.mark.parametrize("stream", [False, True])
def test_a_regression_is_blocked_and_replayed(ollama, stream, atlas, cli):
    atlas(ollama | {"stream": stream})
    for mode in ("auto", "replay"):
        ended = cli("compare --old old.md --json out.json --mode", mode)
        print(ended.output)
        assert (ended.code, ended.cases["france"]["change"]) == (1, "regressed")


def test_blame_names_the_edit(ollama, atlas, cli):
    atlas(ollama)
    ended = cli("blame --old old.md --json out.json")
    print(ended.output)
    assert [culprit["cases"] for culprit in ended.json["culprits"]] == [["france"]]


def test_an_answer_follows_the_prompt_s_schema(ollama, atlas, project, cli):
    atlas(ollama | {"max_tokens": 30})
    city = "{type: object, properties: {city: {enum: [Paris]}}, required: [city]}"
    project({"prompt.md": f"---\nschema: {city}\n---\nName the capital."})
    ended = cli("run --json out.json")
    assert ended.code == 0, ended.output
    assert '"city"' in ended.cases["france"]["output"]


def test_a_model_that_was_not_pulled_is_named(ollama, atlas, cli):
    atlas(ollama | {"name": "absent"})
    ended = cli("run")
    print(ended.output)
    assert ended.code == 3 and "'absent' not found" in " ".join(ended.output.split())
