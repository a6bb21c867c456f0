"""Record the knowledge-base example with the real model. Start it with `dev.py record`."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from model_process import serving

import promptward
from promptward.engine.session import Session
from promptward.jobs.demo import demo_blame
from promptward.jobs.init import EXAMPLES, PACKAGED_RECORDINGS
from promptward.providers.replay import source_of
from promptward.store.recordings import Recordings, request_key

STORE = EXAMPLES / "knowledge-base" / PACKAGED_RECORDINGS
PORT = "8135"  # part of the recordings' identity, so it never changes

# Everything that `promptward demo` replays.
SIDES = "--old prompts/old.md --new prompts/new.md --concurrency 1"
COMMANDS = {f"compare {SIDES}": (0, 1), f"blame {SIDES}": (0, 3)}  # with their good exit codes


def main() -> None:
    parser = argparse.ArgumentParser("dev.py record", description=__doc__)
    parser.add_argument("--fresh", action="store_true", help="reuse no earlier recording")
    fresh = parser.parse_args().fresh
    with TemporaryDirectory() as folder, serving("--port", PORT, "--size", "135M") as served:
        promptward.init(folder)
        store = Path(folder, ".promptward")
        if fresh and store.exists():
            shutil.rmtree(store)
        settings = {"LLM_BASE_URL": served.url, "LLM_MODEL": served.name, "LLM_API_KEY": "none"}
        for command, good in COMMANDS.items():
            line = [sys.executable, "-m", "promptward", *command.split()]
            if subprocess.run(line, cwd=folder, env=os.environ | settings).returncode not in good:
                sys.exit(f"Nothing was changed: promptward {command} did not reach a verdict.")
        _publish(store)
    _drop_unused()


def _publish(store: Path) -> None:
    shutil.rmtree(STORE, ignore_errors=True)
    shutil.copytree(store / "recordings", STORE)


def _drop_unused() -> None:
    """Watch the demo replay, and keep only the replies that it asked for."""
    used, complete = {}, Session.complete

    async def watched(session, ask):
        call = await complete(session, ask)
        source = source_of(ask.model, ask.role)
        used[request_key(source.model, ask.request), ask.draw] = source, ask.request, call.reply
        return call

    with patch.object(Session, "complete", watched):
        verdict = promptward.demo().verdict
        demo_blame()
    if verdict != "block":
        sys.exit(f"The demo's verdict is now {verdict}. Record again with --fresh.")
    with TemporaryDirectory() as folder:
        recordings = Recordings(Path(folder))
        for (key, draw), (source, request, reply) in sorted(used.items()):
            recordings.open_for_writing(source)
            recordings.add(source, key, request, draw, reply)
        _publish(Path(folder))
    print(f"Kept {len(used)} replies in {STORE}")


if __name__ == "__main__":
    main()
