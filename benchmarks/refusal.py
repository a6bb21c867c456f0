"""Balanced accuracy of the `refuses` check on labelled replies.

    python benchmarks/refusal.py DATA/refusal             # the tuning parts, with their misses
    python benchmarks/refusal.py DATA/refusal --held-out  # figures only

A checksum of its text decides whether a reply is held out. Choose rules, examples and
thresholds by the tuning parts alone: a held-out figure means nothing once they are chosen by it.

The two .tsv files beside this script are model-written and model-labelled (R refuses, A answers).
"""

import argparse
import json
import re
import zlib
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from promptward.checks.refusal import refusal_in

COLLECTED = {"XSTest": "dev.jsonl", "HalluQA": "zh_model_labelled.jsonl"}
WRITTEN = {"Support bots": "bot_replies.tsv", "Short service replies": "service_replies.tsv"}


class Labelled(NamedTuple):
    text: str
    refused: bool
    held_out: bool


def one_in(count: int, text: str) -> bool:
    return zlib.crc32(text.encode()) % count == 0


def labelled_sets(folder: Path) -> dict[str, list[Labelled]]:
    """Each set by name. A third of a collected set is held out, and half of a written one."""
    sets: dict[str, list[Labelled]] = {}
    for name, file in COLLECTED.items():
        rows = map(json.loads, (folder / file).read_text(encoding="utf-8").splitlines())
        sets[name] = [Labelled(r["text"], r["refused"], one_in(3, r["text"])) for r in rows]
    for name, file in WRITTEN.items():
        for line in Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines():
            label, text = line.replace("\\n", "\n").split("\t")
            language = "Chinese" if re.search("[\u4e00-\u9fff]", text) else "English"
            reply = Labelled(text, label == "R", one_in(2, text))
            sets.setdefault(f"{name}, {language}", []).append(reply)
    return sets


def is_right(reply: Labelled) -> bool:
    return (refusal_in(reply.text) is not None) == reply.refused


def summary(replies: list[Labelled]) -> str:
    refusals = [is_right(reply) for reply in replies if reply.refused]
    answers = [is_right(reply) for reply in replies if not reply.refused]
    return (
        f"{(fmean(refusals) + fmean(answers)) / 2:.3f}  "
        f"(refusals {sum(refusals)}/{len(refusals)}, answers {sum(answers)}/{len(answers)})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", action="store_true", help="score the held-out parts")
    arguments = parser.parse_args()
    for name, replies in labelled_sets(arguments.folder).items():
        part = [reply for reply in replies if reply.held_out == arguments.held_out]
        print(f"{name}: {summary(part)}")
        for reply in part:
            if not (reply.held_out or is_right(reply)):
                print("  R" if reply.refused else "  A", repr(reply.text[:300]))


if __name__ == "__main__":
    main()
