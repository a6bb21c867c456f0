"""`language` and `clean_text` on sound English and Chinese texts, and on the Chinese ones garbled.

python benchmarks/legibility.py DATA
"""

import argparse
import json
from pathlib import Path

from promptward.checks.clean_text import damage_in
from promptward.checks.language import languages_of

FILES = {
    "en": ("sts/en.jsonl", "intent/en.jsonl", "refusal/dev.jsonl"),
    "zh": ("sts/zh.jsonl", "intent/zh.jsonl", "refusal/zh_model_labelled.jsonl"),
}
MISREADINGS = (("utf-8", "gbk"), ("utf-8", "cp1252"), ("gbk", "latin-1"))


def texts_in(path: Path) -> list[str]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [row[key] for row in rows for key in ("a", "b", "text") if key in row]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    texts = {code: [t for name in FILES[code] for t in texts_in(folder / name)] for code in FILES}
    for code, sound in texts.items():
        passing = {other: sum(other in languages_of(text) for text in sound) for other in FILES}
        damaged = sum(damage_in(text) is not None for text in sound)
        print(f"{code}: {len(sound)} texts, passing as {passing}, called damaged {damaged}")
    for written, read in MISREADINGS:
        # Undecodable bytes are dropped: a replacement character would give the damage away.
        garbled = [text.encode(written, "ignore").decode(read, "ignore") for text in texts["zh"]]
        caught = sum(damage_in(text) is not None for text in garbled)
        print(f"{written} read as {read}: caught {caught}/{len(garbled)}")


if __name__ == "__main__":
    main()
