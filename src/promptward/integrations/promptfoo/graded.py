"""Assertions that a model grades, as `judge` and `similar` checks."""

import re
from typing import Any

from promptward.core.sentence import sentence
from promptward.integrations.promptfoo.ledger import CheckEntry, Unconvertible
from promptward.integrations.promptfoo.values import printed

_FACTUAL = (
    "The answer does not contradict the reference on any fact. It may say less or more than the "
    "reference, or say it differently.\nReference: {value}"
)
_CONTEXT = "\nContext: {context}"
# Each type's rubric for the judge.
_RUBRICS = {
    "llm-rubric": "{value}",
    "model-graded-closedqa": "{value}",
    "g-eval": "{value}",
    "factuality": _FACTUAL,
    "model-graded-factuality": _FACTUAL,
    "answer-relevance": "The answer gives what the question asks for, and keeps to it.",
    "context-faithfulness": "Every claim in the answer follows from the context." + _CONTEXT,
    "context-recall": "Ignore the answer. The context supports each part of this: {value}"
    + _CONTEXT,
    "context-relevance": "Ignore the answer. Most of the context bears on the question." + _CONTEXT,
}
GRADED = (*_RUBRICS, "similar", "similar:cosine")
# promptfoo passes these whatever their score, unless they have a threshold.
NEED_A_THRESHOLD = (
    "answer-relevance",
    "context-faithfulness",
    "context-recall",
    "context-relevance",
)


def graded(
    kind: str, texts: list[str], threshold: float | None, inverse: bool, variables: dict[str, Any]
) -> CheckEntry:
    """The check for an assertion whose value is `texts`. A grade counts as a score of grade / 2."""
    if kind not in _RUBRICS:
        if inverse:
            raise Unconvertible(sentence("only a least similarity is converted"))
        return {"similar": {"to": texts, "threshold": 0.75 if threshold is None else threshold}}
    if "{context}" in _RUBRICS[kind] and not variables.get("context"):
        raise Unconvertible(sentence('its test has no variable "context"'))
    rubric = _RUBRICS[kind].format(
        value="\n".join(texts), context=printed(variables.get("context"))
    )
    if inverse:
        rubric = f"The answer does not meet this description: {rubric}"
    elif re.fullmatch(r"[A-Za-z_]+", rubric):  # it might be taken for the name of a ready rubric
        rubric = f"The answer is: {rubric}"
    if threshold is not None and threshold > 1:
        raise Unconvertible(sentence("its threshold is above 1"))
    if threshold is not None and threshold > 0.5 and not inverse:
        return {"judge": {"rubric": rubric, "min_grade": 2}}
    return {"judge": rubric}


def takes_a_value(kind: str) -> bool:
    return "{value}" in _RUBRICS.get(kind, "{value}")
