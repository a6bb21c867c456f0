"""The suite's own rates, and which rates gate a comparison."""

from promptward.checks.base import Setup
from promptward.core.case import Expectation
from promptward.core.errors import InputError, unknown
from promptward.core.rates import RATES
from promptward.core.sentence import sentence
from promptward.files.nodes import place
from promptward.suite.cases import read_vars
from promptward.suite.expectations import expectations, written
from promptward.suite.loading import Suite


def read_rates(suite: Suite) -> dict[str, list[Expectation]]:
    """For each name, the checks that must all hold for a sample to count."""
    settings, rates = suite.settings, {}
    for name, node in settings.rates.items():
        where = place(suite.document["rates"], name, suite.where("rates"))
        if name in (*RATES, *settings.gate.limits.__struct_fields__):
            raise InputError(
                sentence('"{name}" is the name of a built-in metric. Choose another.', name=name),
                where,
            )
        checks = written(node, "expect", where, Setup(suite.folder, suite.models))
        rates[name] = expectations(checks, read_vars(settings.vars, suite.where("vars")))
        if not rates[name]:
            raise InputError(
                sentence('the rate "{name}" needs a check, such as {{contains: a}}.', name=name),
                where,
            )
    for name in settings.gate.rates.keys() - {*RATES, *rates}:
        where = place(suite.document["gate"]["rates"], name, suite.where("gate"))
        raise InputError(unknown("rate", name, [*rates, *RATES]), where)
    return rates
