"""Record the knowledge-base example with the real model. Start it with `dev.py record`."""

import argparse
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from model_process import Served, serving

import promptward
from promptward.engine.session import Session
from promptward.jobs.demo import ends_well
from promptward.jobs.init import EXAMPLES, PACKAGED_RECORDINGS
from promptward.providers.replay import source_of
from promptward.store.recordings import Recordings, request_key

PUBLISHED = EXAMPLES / "knowledge-base" / PACKAGED_RECORDINGS
PORT = "8135"  # part of the recordings' identity, so it never changes


def main() -> None:
    parser = argparse.ArgumentParser("dev.py record", description=__doc__)
    parser.add_argument("--fresh", action="store_true", help="reuse no earlier recording")
    fresh = parser.parse_args().fresh
    with serving("--port", PORT, "--size", "360M", "--cache", "400") as served:
        record(served, fresh)


def record(served: Served, fresh: bool) -> None:
    os.environ.update(LLM_BASE_URL=served.url, LLM_MODEL=served.name, LLM_API_KEY="none")
    with TemporaryDirectory() as folder:
        suite = Path(folder)
        promptward.init(suite)
        if fresh:
            shutil.rmtree(suite / ".promptward", ignore_errors=True)
        _blame(suite, "auto")
        _publish(_replayed(suite))


def _blame(suite: Path, mode: str) -> None:
    """Blame compares, traces and tries the repair, which is all that the demo does."""
    old, new = suite / "prompts/old.md", suite / "prompts/new.md"
    blame = promptward.blame(old, new, suite=suite, mode=mode, concurrency=1)
    promptward.report(blame)
    if not ends_well(blame):
        sys.exit("Nothing was changed: this is not a block, its cause and a cleared repair.")


def _replayed(suite: Path) -> dict:
    """The replies that a replay asks for. Any others are left over from an earlier example."""
    used, complete = {}, Session.complete

    async def watched(session, ask):
        call = await complete(session, ask)
        source = source_of(ask.model, ask.role)
        used[request_key(source.model, ask.request), ask.draw] = source, ask.request, call.reply
        return call

    with patch.object(Session, "complete", watched):
        _blame(suite, "replay")
    return used


def _publish(replies: dict) -> None:
    with TemporaryDirectory() as folder:
        recordings = Recordings(Path(folder))
        for (key, draw), (source, request, reply) in sorted(replies.items()):
            recordings.open_for_writing(source)
            recordings.add(source, key, request, draw, reply)
        shutil.rmtree(PUBLISHED, ignore_errors=True)
        shutil.copytree(Path(folder, "recordings"), PUBLISHED)
    print(f"Kept {len(replies)} replies in {PUBLISHED}")


if __name__ == "__main__":
    main()
