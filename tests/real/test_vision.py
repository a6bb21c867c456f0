"""Images, against SmolVLM behind the server of transformers."""

import json
import shutil
import struct
import zlib

import pytest
from real_parts import installed, program
from real_servers import free_port, running

pytestmark = pytest.mark.model

COLOURS = {"red": b"\xff\0\0", "blue": b"\0\0\xff"}
OFFLINE = {"HF_HUB_OFFLINE": 1, "HF_HUB_DISABLE_TELEMETRY": 1, "HF_HUB_DISABLE_UPDATE_CHECK": 1}


def square(pixel, side=64):
    """A PNG file of one colour."""
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    rows = b"IDAT" + zlib.compress((b"\0" + pixel * side) * side)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in (header, rows, b"IEND")
    )


@pytest.fixture
def vision(tmp_path_factory):
    """The model's settings."""
    home, folder, port = installed("vision"), tmp_path_factory.mktemp("vision"), free_port()
    weights = shutil.copytree(home / "model", folder / "model")
    settings = weights / "preprocessor_config.json"
    whole = {"do_image_splitting": False}  # else an image is read as 17
    settings.write_text(json.dumps(json.loads(settings.read_bytes()) | whole))
    command = [program(home, "transformers"), "serve", weights, "--dtype", "float32"]
    command += ["--device", "cpu", "--host", "127.0.0.1", "--port", port]
    url = f"http://127.0.0.1:{port}"
    with running(command, f"{url}/health", folder, OFFLINE | {"OMP_NUM_THREADS": 1}):
        yield {"name": str(weights), "base_url": f"{url}/v1", "max_tokens": 16, "timeout": 600}


def test_two_cases_that_differ_only_in_their_image_get_their_own_answers(vision, project, cli):
    asked = {"input": "What color is this image?"}
    cases = [
        asked | {"id": name, "attach_images": f"{name}.png", "expect": {"regex": rf"(?i)\b{name}"}}
        for name in COLOURS
    ]
    suite = {"prompt": "prompt.md", "cases": "cases.json", "concurrency": 1}
    suite["gate"] = {"tolerate": ["truncated"]}
    project({f"{name}.png": square(pixel) for name, pixel in COLOURS.items()})
    project({"promptward.yaml": suite | {"model": vision | {"temperature": 0}}})
    project({"prompt.md": "Answer with one word.", "cases.json": cases})
    for mode, calls in (("auto", 2), ("replay", 0)):
        ended = cli("run --json out.json --mode", mode)
        print(ended.output, [case["output"] for case in ended.cases.values()])
        assert (ended.code, ended.json["calls"]["live"]) == (0, calls)
