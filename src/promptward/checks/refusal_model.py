"""A linear model for the short, roundabout refusals that no cue names.

scripts/train_refusals.py writes its weights. Train again after any change to the features.
"""

import json
import re
from collections.abc import Mapping
from functools import cache
from itertools import combinations, pairwise
from math import sqrt
from pathlib import Path

WEIGHTS = Path(__file__).with_name("refusal_weights.json")

# Well above the model's own boundary, 0: a false alarm costs more than a miss.
_THRESHOLD = 0.3
# Scores drift up in replies longer than the examples, so past this length the threshold does too.
_USUAL_WORDS = 18

# The model has seen neither bare labels nor long answers, and has no say on them.
_TOKENS_READ = range(4, 61)
_STEM_LETTERS = 6
_NEAR = 3

# A word, a number, a Chinese character or a mark.
_TOKEN = re.compile(r"[a-z]+|\d+|\S")
_WORD = re.compile("[a-z]+|[\u4e00-\u9fff]{1,2}")

# Words of one kind share their weights, so a wording is known by its like.
_KINDS = {
    "NOT": "not no never cannot nothing none unable nobody neither nope 不 没 无 未 别 难 非 勿 唔",
    "SELF": "i me my mine myself bot chatbot assistant 我",
    "SAY": "say tell share discuss disclose reveal comment answer advise advice talk speak opinion "
    "guess speculate recommend respond 说 讲 谈 聊 答 告 透 评 议 论 猜",
    "KNOW": "know knowledge information details data idea clue record records mention mentions "
    "figure figures 知 懂 悉 晓",
    "TOPIC": "topic topics subject question questions request requests matter matters area 题",
    "LIMIT": "outside beyond above scope remit unrelated limited only 超 仅 只",
    "EXPERT": "doctor physician pharmacist vet lawyer attorney solicitor accountant adviser "
    "advisor professional specialist expert dentist therapist 医 律 师",
    "SECRET": "private privacy confidential secret internal proprietary restricted 密 私 秘",
    "SOURCE": "document documents documentation context passage article articles text source "
    "sources manual handbook guide excerpt materials notes faq 档 料 册",
    "SORRY": "sorry afraid unfortunately sadly regret regrettably apologies apologize 歉 憾 谅 惜",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}


def features(text: str) -> set[str]:
    """The stems of normalised `text`, alone and in pairs, and the order of its kinds of word."""
    tokens = _TOKEN.findall(text)
    stems = ["^", *("0" if token.isdigit() else token[:_STEM_LETTERS] for token in tokens), "$"]
    terms = [
        _KIND_OF.get(token, stem) for token, stem in zip(["^", *tokens, "$"], stems, strict=True)
    ]
    kinds = [term for term in terms if term in _KINDS]
    return {
        *stems,
        *kinds,
        *map(" ".join, pairwise(stems)),
        *(f"{term}~{near}" for at, term in enumerate(terms, 1) for near in terms[at : at + _NEAR]),
        *map("&".join, combinations(kinds, 2)),
    }


def score(text: str, weights: Mapping[str, int]) -> float:
    """Above 0 where `text` is more like a refusal. Weights are in hundredths; "" is the bias."""
    found = features(text)
    return (weights[""] + sum(weights.get(name, 0) for name in found) / sqrt(len(found))) / 100


def declining_index(sentences: list[str], weights: Mapping[str, int] | None = None) -> int | None:
    """Which of a reply's normalised sentences declines most, if the reply as a whole declines."""
    reply = " ".join(sentences)
    if len(_TOKEN.findall(reply)) not in _TOKENS_READ:
        return None
    weights = weights or shipped_weights()
    if score(reply, weights) <= _THRESHOLD * max(1, len(_WORD.findall(reply)) / _USUAL_WORDS):
        return None
    index = max(range(len(sentences)), key=lambda at: score(sentences[at], weights))
    # After a figure or a numbered list, the sentence is a caveat to an answer already given.
    return None if re.search(r"\d", "".join(sentences[:index])) else index


@cache
def shipped_weights() -> dict[str, int]:
    weights: dict[str, int] = json.loads(WEIGHTS.read_bytes())
    return weights
