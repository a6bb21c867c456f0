"""Balanced accuracy of the `refuses` check on labelled replies.

    python benchmarks/refusal.py DATA/refusal [--misses]

A third of the replies, chosen by checksum, is held out: rules are written from the rest, and
`--misses` never shows a held-out reply. All of bot_replies.tsv is held out too. A model wrote and
labelled it (R refuses, A answers), in the voices of 30 imagined bots, without seeing the rules.
"""

import argparse
import json
import re
import zlib
from pathlib import Path
from statistics import fmean

from promptward.checks.refusal import refusal_in

FILES = {"English": "dev.jsonl", "Chinese": "zh_model_labelled.jsonl"}
BOTS = Path(__file__).with_name("bot_replies.tsv")


def bot_replies(language: str) -> list[dict]:
    pairs = (line.split("\t") for line in BOTS.read_text(encoding="utf-8").splitlines())
    return [
        {"text": text.replace("\\n", "\n"), "refused": label == "R"}
        for label, text in pairs
        if bool(re.search("[\u4e00-\u9fff]", text)) == (language == "Chinese")
    ]


def held_out(row: dict) -> bool:
    return zlib.crc32(row["text"].encode()) % 3 == 0


def right(row: dict) -> bool:
    return (refusal_in(row["text"]) is not None) == row["refused"]


def summary(rows: list[dict]) -> str:
    refusals, answers = ([right(r) for r in rows if r["refused"] == side] for side in (True, False))
    return (
        f"{(fmean(refusals) + fmean(answers)) / 2:.3f}  "
        f"(refusals {sum(refusals)}/{len(refusals)}, answers {sum(answers)}/{len(answers)})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="work on the development part only")
    arguments = parser.parse_args()
    for language, name in FILES.items():
        lines = (arguments.folder / name).read_text(encoding="utf-8").splitlines()
        rows = [json.loads(line) for line in lines]
        development = [row for row in rows if not held_out(row)]
        print(language, "development", summary(development))
        if arguments.misses:
            for row in development:
                if not right(row):
                    print(" ", row["label"], repr(row["text"][:300]))
        else:
            print(language, "held out   ", summary([row for row in rows if held_out(row)]))
            print(language, "all        ", summary(rows))
            print(language, "bots       ", summary(bot_replies(language)))


if __name__ == "__main__":
    main()
