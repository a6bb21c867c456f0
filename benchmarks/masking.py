"""How many names and street addresses `--mask-names` hides, and how much else it takes with them.

    python benchmarks/masking.py [--tuning] [--outside FILE]

It needs the "names" extra. `--tuning` measures the messages that the rules were chosen on, and
prints each one as it is masked; the others are only counted. FILE is JSONL with a `text` on each
line and no personal data, such as CrossWOZ's user turns. Its first half is for tuning.
"""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path

from promptward.traffic.logs.masking import Masker
from promptward.traffic.logs.names import NameFinder

LABEL = re.compile(r"\{([NA]):(.*?)\}")
MARK = re.compile(r"\[[A-Z]+(?:_\d+)?\]")


def hidden_places(text: str, masked: str) -> set[int]:
    """The places in `text` that its masked form replaces."""
    found = re.fullmatch("(.+?)".join(map(re.escape, MARK.split(masked))), text)
    assert found, masked
    return {at for group in range(found.re.groups) for at in range(*found.span(group + 1))}


def tally(line: str, masked: str) -> Counter[str]:
    """A value is hidden if none of its letters and digits is left."""
    text = LABEL.sub(r"\2", line)
    hidden, counts = hidden_places(text, masked), Counter[str]()
    for label in LABEL.finditer(line):
        start = len(LABEL.sub(r"\2", line[: label.start()]))
        places = {at for at in range(start, start + len(label[2])) if text[at].isalnum()}
        counts[label[1]] += 1
        counts[f"{label[1]} whole"] += places <= hidden
        counts[f"{label[1]} part"] += bool(places & hidden) and not places <= hidden
        hidden -= places
    kind = "personal" if counts else "clean"
    return counts + Counter({kind: 1, f"{kind} spoilt": any(text[at].isalnum() for at in hidden)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--outside", type=Path, metavar="FILE")
    arguments = parser.parse_args()
    tuning = arguments.tuning
    messages = Path(__file__).with_name("personal_messages.txt").read_text("utf-8")
    lines = re.split(r"(?m)^\[.*\]\n", messages)[2 if tuning else 1].splitlines()
    masker = Masker(finder=NameFinder())
    totals = {"English": Counter[str](), "Chinese": Counter[str]()}
    began = time.process_time()
    for line in lines:
        masked = masker.alone(LABEL.sub(r"\2", line))
        totals["English" if line.isascii() else "Chinese"] += tally(line, masked)
        if tuning:
            print(line, "->", masked)
    print(f"{(time.process_time() - began) / len(lines) * 1000:.0f} ms of CPU a message")
    for language, n in totals.items():
        print(
            f"{language}: names {n['N whole']} of {n['N']} ({n['N part']} more in part); "
            f"addresses {n['A whole']} of {n['A']} ({n['A part']} more in part); other words "
            f"masked in {n['personal spoilt']} of {n['personal']} messages with personal data "
            f"and {n['clean spoilt']} of {n['clean']} without"
        )
    if arguments.outside:
        rows = arguments.outside.read_text("utf-8").splitlines()
        half = rows[: len(rows) // 2] if tuning else rows[len(rows) // 2 :]
        texts = [json.loads(row)["text"] for row in half]
        changed = [masked for text in texts if (masked := masker.alone(text)) != text]
        print(
            *changed if tuning else [], f"Outside: {len(changed)} of {len(texts)} changed", sep="\n"
        )


if __name__ == "__main__":
    main()
