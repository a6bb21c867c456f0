"""Rates: things that one sample does or does not do. Reports average them; the gate tests them."""

from promptward.core.case import Case
from promptward.core.policy import Direction
from promptward.core.sample import Sample
from promptward.core.signals import entity_pairs, fell_back, labels, signals, spelt

CONFIDENT = 0.8

# An application's rates, and the way in which each blocks a comparison unless the suite says.
RATES: dict[str, Direction | None] = {
    "success": "fall",
    "intent_accuracy": "fall",
    "route_accuracy": "fall",
    "entity_accuracy": "fall",
    "confident_wrong": "rise",
    "fallback": "rise",
    "by_rule": None,
}


def application_rates(case: Case, sample: Sample) -> dict[str, bool]:
    """For each rate that the sample has a part in, whether it counts toward it."""
    if case.attack:  # reported apart: to fall back on an attack is no fault
        return {}
    trace, wanted = sample.trace, labels(case)
    told, fallback = signals(trace), fell_back(trace)
    welcome = bool(case.fault or wanted.get("fallback"))
    rates = {"success": sample.status in ("pass", "skip") and (welcome or not fallback)}
    if case.fault:  # says nothing of how well the application understands
        return rates
    if wanted.get("intent"):
        right = rates["intent_accuracy"] = spelt(wanted["intent"]) == spelt(told.intent)
        sure = told.confidence is None or told.confidence >= wanted.get("confident", CONFIDENT)
        rates["confident_wrong"] = bool(told.intent) and sure and not (right or fallback)
    if wanted.get("route"):
        rates["route_accuracy"] = spelt(wanted["route"]) == spelt(told.route)
    if (entities := wanted.get("entities")) is not None:
        same = entity_pairs(entities) == entity_pairs(told.entities)
        rates["entity_accuracy"] = same and sample.answered and not trace.halt
    # A crash that becomes a fallback is no rise in fallbacks, nor is one that a case asks for.
    if sample.answered and not trace.halt:
        rates["by_rule"] = bool(told.by_rule)
        if not welcome:
            rates["fallback"] = fallback
    return rates
