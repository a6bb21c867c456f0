"""Images in requests, and cases that attach one."""

import json
import shutil
from base64 import b64decode, b64encode
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import promptward
from promptward.core.images import by_digest, inlined

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQ"
    "DwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
URL = f"data:image/png;base64,{PIXEL}"
SENDS = f"""
import llm

def answer(text):
    image = dict(type="image_url", image_url=dict(url="{URL}"))
    return llm.ask([image, dict(type="text", text=text)])
"""


def files_holding(text):
    files = filter(Path.is_file, Path(".promptward").rglob("*"))
    return [path for path in files if text.encode() in path.read_bytes()]


def test_an_image_is_stored_once_by_digest_and_shown_in_the_report(suite, model, cli):
    suite(SENDS, ["a", "b"])
    assert cli("run").code == cli("accept").code == 0
    assert model.requests[0].user[0]["image_url"]["url"] == URL
    assert files_holding(PIXEL) == []
    assert [path.read_bytes() for path in Path(".promptward/images").iterdir()] == [
        b64decode(PIXEL)
    ]
    cli("report latest --html out.html")
    assert Path("out.html").read_text("utf-8").count(URL) == 1
    shutil.rmtree(".promptward/images")
    assert cli("report latest --html out.html").code == 0
    assert cli("run --mode replay").code == 0


def test_a_recording_that_holds_its_image_inline_replays(suite, model, cli):
    suite(SENDS, ["a"])
    cli("run")
    [path] = Path(".promptward/recordings").rglob("*.jsonl")
    path.write_bytes(inlined(path.read_bytes(), lambda _: b64decode(PIXEL)))
    assert PIXEL in path.read_text()
    assert promptward.run(mode="replay").exit_code == 0


@given(st.binary(), st.sampled_from([b"", b"\x89PNG"]), st.text())
def test_putting_images_aside_loses_nothing(content, signature, text):
    encoded = b64encode(signature + content).decode()
    lead = "data:image/png;base64,"
    whole = json.dumps([lead + encoded, {"data": encoded}, lead + text, {"data": text}]).encode()
    kept = {}
    assert inlined(by_digest(whole, kept.__setitem__), kept.get) == whole
    assert signature + content in kept.values() or not encoded
