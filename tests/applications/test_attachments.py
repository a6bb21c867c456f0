"""Cases that attach an image."""

from base64 import b64decode
from pathlib import Path

import pytest

import promptward

PIXEL = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQ"
    "DwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
URL = f"data:image/png;base64,{PIXEL}"
ATTACHED = [{"id": "a", "input": "What is it?", "attach_images": "dot.png"}]
PARTS = [{"type": "image_url", "image_url": {"url": URL}}, {"type": "text", "text": "What is it?"}]


@pytest.mark.parametrize(
    ("file", "cases"),
    [("cases.json", ATTACHED), ("cases.csv", "问题,附加图片\nWhat is it?,dot.png\n")],
)
def test_a_prompts_case_attaches_an_image_beside_its_file(project, model, cli, file, cases):
    project({"p.md": "Look.", f"set/{file}": cases, "set/dot.png": b64decode(PIXEL)})
    run = f"run --prompt p.md --cases set/{file}"
    assert cli(f"{run} --html out.html").code == cli(f"{run} --mode replay").code == 0
    assert [seen.user for seen in model.requests] == [PARTS]
    assert URL in Path("out.html").read_text("utf-8")
    project({"set/dot.png": b64decode(PIXEL) + b"other"})
    assert cli(f"{run} --mode replay").code == 3


def test_an_image_goes_with_the_last_turn(project, model, cli):
    case = {"turns": ["Hi", "What is it?"], "attach_images": [URL]}
    project({"p.md": "Look.", "cases.json": [case]})
    cli("run --prompt p.md --cases cases.json")
    assert [m["content"] for m in model.requests[-1]["messages"][1::2]] == ["Hi", PARTS]


def test_an_application_is_given_a_cases_images(suite, project, command, model):
    project({"dot.png": b64decode(PIXEL)})
    suite("def answer(text, images=()): return ' '.join(images) or 'none'", [*ATTACHED, "b"])
    assert [case.output for case in promptward.run().cases] == [URL, "none"]
    echo = "import json; print(json.dumps(json.loads(input())['images'][0]))"
    suite(echo, ATTACHED, target=command(json=True))
    assert promptward.run().cases[0].output == URL
    service = {"url": f"{model.url}/chat/completions"}
    service["body"] = {"messages": [{"role": "user", "content": "{{ images | join }}"}]}
    suite("", [*ATTACHED, "b"], target={"http": service})
    promptward.run()
    assert {seen.user for seen in model.requests} == {URL, ""}


@pytest.mark.parametrize(
    ("content", "target", "cause"),
    [
        (None, {"python": "app:answer"}, "dot.png"),
        (b"text", {"python": "app:answer"}, "is not a PNG"),
        (b"\x89PNG", {"python": "app:answer"}, 'needs a parameter "images"'),
        (b"\x89PNG", {"command": ["git", "version"]}, "json: true"),
    ],
)
def test_an_image_that_would_be_lost_is_an_error(suite, project, cli, content, target, cause):
    suite("def answer(text): return text", ATTACHED, target=target)
    project({"dot.png": content} if content else {})
    ended = cli("run")
    assert (ended.code, cause in " ".join(ended.output.split())) == (2, True)
