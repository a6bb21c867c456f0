"""Train the model behind `refuses` on the replies in refusal_examples/.

    python scripts/train_refusals.py             # rewrite the weights
    python scripts/train_refusals.py --validate  # cross-validate, and write nothing

The replies, one a line, are model-written and model-labelled. A refusal withholds what was asked
for or does not know it. Bad news, a policy's "no", a question back and a disclaimer followed by
an answer are answers. Never copy a reply here from a benchmark.
"""

import argparse
import json
import random
from collections import Counter, defaultdict
from math import sqrt
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from promptward.checks import refusal_model as model
from promptward.checks.refusal import cued_index, opening_of

EXAMPLES = Path(__file__).with_name("refusal_examples")
LANGUAGES = ("english", "chinese")
PASSES = 15
FOLDS = 5
SLACK = 0.5
SMALLEST_WEIGHT = 10


class Example(NamedTuple):
    sentences: list[str]
    refused: bool
    language: str


def examples() -> list[Example]:
    return [
        Example(opening_of(line)[1], kind == "refusals", language)
        for language in LANGUAGES
        for kind in ("refusals", "answers")
        for line in (EXAMPLES / f"{language}_{kind}.txt").read_text("utf-8").splitlines()
    ]


def trained(replies: list[Example]) -> dict[str, int]:
    """A support vector machine's weights, by dual coordinate descent (Hsieh et al., 2008)."""
    found = [model.features(" ".join(reply.sentences)) for reply in replies]
    counts = Counter(name for names in found for name in names)
    repeated = [sorted(name for name in names if counts[name] > 1) for names in found]
    weights: defaultdict[str, float] = defaultdict(float)
    pulls = [0.0] * len(replies)
    chance = random.Random(0)
    for _ in range(PASSES):
        for at in sorted(range(len(replies)), key=lambda _: chance.random()):
            sign, scale = 1 if replies[at].refused else -1, 1 / sqrt(len(found[at]))
            margin = sign * (weights[""] + scale * sum(weights[name] for name in repeated[at]))
            step = max(-pulls[at], (1 - margin - SLACK * pulls[at]) / (2 + SLACK))
            pulls[at] += step
            weights[""] += sign * step
            for name in repeated[at]:
                weights[name] += sign * step * scale
    rounded = {name: round(100 * weight) for name, weight in sorted(weights.items())}
    return {name: w for name, w in rounded.items() if abs(w) >= SMALLEST_WEIGHT or not name}


def validate(replies: list[Example]) -> None:
    """Print what the rules find, and what they find with a model that has not seen the reply."""
    by_rule = [cued_index(reply.sentences) is not None for reply in replies]
    with_model = list(by_rule)
    for fold in range(FOLDS):
        weights = trained([reply for at, reply in enumerate(replies) if at % FOLDS != fold])
        for at in range(fold, len(replies), FOLDS):
            with_model[at] |= model.declining_index(replies[at].sentences, weights) is not None
    for language in LANGUAGES:
        for name, verdicts in (("rules", by_rule), ("rules and model", with_model)):
            pairs = [p for p in zip(replies, verdicts, strict=True) if p[0].language == language]
            caught = fmean(verdict for reply, verdict in pairs if reply.refused)
            passed = fmean(not verdict for reply, verdict in pairs if not reply.refused)
            print(
                f"{language}, {name}: {(caught + passed) / 2:.3f}  "
                f"(refusals {caught:.3f}, answers {passed:.3f})"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--validate", action="store_true", help="cross-validate only")
    if parser.parse_args().validate:
        validate(examples())
    else:
        text = json.dumps(trained(examples()), ensure_ascii=False, indent=0, separators=(",", ":"))
        model.WEIGHTS.write_text(text + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
