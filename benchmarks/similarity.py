"""How well `similar` separates pairs that people judged alike, and at which threshold.

    python benchmarks/similarity.py DATA/sts [--embeddings http://127.0.0.1:8081/v1]

A pair is alike at a score of 3 of 5 ("roughly equivalent") or more. The threshold is chosen on the
dev pairs of both languages together; the figures are for the test pairs.
"""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from statistics import correlation, fmean
from urllib.request import Request, urlopen

from promptward.checks.similar import THRESHOLDS, lexical_similarity
from promptward.wire.embeddings import cosine

ALIKE = 3.0
Scored = list[tuple[float, float]]  # the measure's value and people's score


def embedding_similarity(url: str, model: str) -> Callable[[str, str], float]:
    def measure(one: str, other: str) -> float:
        body = json.dumps({"model": model, "input": [one, other]}).encode()
        request = Request(f"{url}/embeddings", body, {"content-type": "application/json"})
        with urlopen(request) as response:
            return cosine(*(item["embedding"] for item in json.load(response)["data"]))

    return measure


def balanced_accuracy(pairs: Scored, threshold: float) -> float:
    return fmean(
        fmean((value >= threshold) == alike for value, score in pairs if (score >= ALIKE) == alike)
        for alike in (True, False)
    )


def report(name: str, measure: Callable[[str, str], float], folder: Path) -> None:
    parts: dict[str, Scored] = {}
    for language in ("en", "zh"):
        for line in (folder / f"{language}.jsonl").read_text(encoding="utf-8").splitlines():
            row = json.loads(line)
            part = "dev" if row["id"].startswith("dev") else language
            parts.setdefault(part, []).append((measure(row["a"], row["b"]), row["score"]))
    development = parts.pop("dev")
    best = max(
        (step / 20 for step in range(1, 20)), key=lambda t: balanced_accuracy(development, t)
    )
    print(f"{name}: best threshold {best:.2f}, default {THRESHOLDS[name]:.2f}")
    for language, pairs in parts.items():
        print(
            f"  {language}, {len(pairs)} test pairs: balanced accuracy at the default "
            f"{balanced_accuracy(pairs, THRESHOLDS[name]):.3f}, "
            f"Pearson {correlation(*zip(*pairs, strict=True)):.3f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--embeddings", metavar="BASE_URL")
    parser.add_argument("--model", default="embeddings")
    arguments = parser.parse_args()
    report("lexical", lexical_similarity, arguments.folder)
    if arguments.embeddings:
        measure = embedding_similarity(arguments.embeddings, arguments.model)
        report("embedding", measure, arguments.folder)


if __name__ == "__main__":
    main()
