"""An application that hangs is stopped, even where the usual way to stop it fails."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import promptward
from promptward.targets import process

HANGS = """
import os, pathlib, time

def answer(text):
    if text == "hang":
        pathlib.Path("pid").write_text(str(os.getpid()))
        time.sleep(600)
    return "ok"
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it stands in for Windows")
@pytest.mark.parametrize("taskkill", [None, "exit 1", "exec /bin/sleep 600"])
def test_a_hang_ends_when_taskkill_is_missing_refused_or_stuck(suite, monkeypatch, taskkill):
    target = {"python": {"function": "app:answer", "timeout": 1, "calls_model": False}}
    folder = suite(HANGS, ["hang", "next"], target=target)
    if taskkill:
        (folder / "taskkill").write_text(f"#!/bin/sh\n{taskkill}\n")
        (folder / "taskkill").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.setattr(process, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(process, "_GRACE_SECONDS", 0.05)
    monkeypatch.setattr(process, "_STOP_SECONDS", 0.5)
    hung, following = promptward.run(mode="mock", concurrency=1).cases
    assert (hung.samples[0].trace.halt.name, following.output) == ("hang", "ok")
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)
