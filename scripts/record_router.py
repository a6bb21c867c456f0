"""Record the router example with the real model. Start it with `dev.py record`."""

import argparse
import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from model_process import serving

import promptward
from promptward.jobs.init import EXAMPLES, PACKAGED_RECORDINGS

RECORDINGS = Path(".promptward/recordings")
PORT = "8136"  # part of the recordings' identity, so it never changes


def main() -> None:
    parser = argparse.ArgumentParser("dev.py record", description=__doc__)
    parser.add_argument("--fresh", action="store_true", help="reuse no earlier recording")
    fresh = parser.parse_args().fresh
    with TemporaryDirectory() as folder, serving("--tools", "--port", PORT) as served:
        old, new = Path(folder, "old"), Path(folder, "new")
        promptward.init(new, example="router")
        if fresh:
            shutil.rmtree(new / RECORDINGS, ignore_errors=True)
        os.environ.update(LLM_BASE_URL=served.url, LLM_MODEL=served.name, LLM_API_KEY="none")
        run = promptward.run(suite=new, concurrency=1)
        if failed := [case.id for case in run.cases if case.status != "pass"]:
            sys.exit(f"Nothing was changed: these cases did not pass: {', '.join(failed)}")
        shutil.copytree(new, old)
        code = (new / "desk.py").read_text("utf-8")
        (new / "desk.py").write_text(re.sub("return .*HAND_OFF.*", "raise", code), "utf-8")
        verdict = promptward.compare(old, suite=new, concurrency=1).verdict
        if verdict != "block":
            sys.exit(f"Nothing was changed: without the fallback, the verdict is {verdict}.")
        shutil.rmtree(EXAMPLES / "router" / PACKAGED_RECORDINGS, ignore_errors=True)
        shutil.copytree(new / RECORDINGS, EXAMPLES / "router" / PACKAGED_RECORDINGS)


if __name__ == "__main__":
    main()
