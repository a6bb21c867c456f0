"""A recording vouches only for the provider code that made it."""

import re
from pathlib import Path

import promptward

CASE = {"id": "a", "input": "hi", "expect": {"not_contains": "zzz"}}


def test_a_recording_of_unknown_provider_code_is_served_only_in_a_replay(project, cli):
    suite = {"prompt": "p.md", "cases": "c.json", "model": {"name": "m", "provider": "gw:answer"}}
    gateway = "def answer(body):\n    return {!r}\n"
    project(
        {"promptward.yaml": suite, "p.md": "Hi", "c.json": [CASE], "gw.py": gateway.format("ok")}
    )
    assert cli("run").code == 0
    assert "which version" not in cli("run --mode replay").output
    [recording] = Path().glob(".promptward/recordings/*")
    unversioned, count = re.subn(r'@\w+","ok"', '","ok"', recording.read_text("utf-8"))
    assert count
    project({recording: unversioned, "gw.py": gateway.format("zzz")})
    replayed = cli("run --mode replay")
    assert (replayed.code, replayed.output.count("which version")) == (0, 1)
    assert promptward.estimate().calls.live == 1
    assert cli("run").code == 1
    assert cli("run --mode replay").code == 1
