"""Everything in the report of a run or comparison but its cases."""

from statistics import fmean

from promptward.core.comparison import Comparison, Result
from promptward.core.money import SIGNS, Money
from promptward.core.run import Run
from promptward.files.reference import load_reference
from promptward.locale import Words
from promptward.reports.html.agent import confusion_view, rate_views
from promptward.reports.html.cases import MEASURES, measured
from promptward.reports.html.findings import breakdown, pairwise_view, waiver_views, wire_views
from promptward.reports.html.head import head
from promptward.reports.html.plain import View, filled
from promptward.reports.html.prompts import prompt_parts
from promptward.reports.sections import SECTIONS, Section
from promptward.reports.sections.quantities import QUANTITIES
from promptward.reports.summary import calls_line, translated

# Sections that the page draws from its own data. Any that is not placed shows as a table.
_DRAWN = (
    "by_category",
    "by_prompt",
    "rate_table",
    "confusion_table",
    "wire_table",
    "applied",
    "clearest_pairs",
)


def overview(result: Result, words: Words) -> View:
    runs = [result.old, result.new] if isinstance(result, Comparison) else [result]
    tables = {
        name: translated(section, words)
        for reference in SECTIONS
        if (name := reference.partition(":")[2]) not in _DRAWN
        and (section := load_reference(reference)(result))
    }

    def placed(*names: str) -> list[Section]:
        return [tables.pop(name) for name in names if name in tables]

    if not isinstance(result, Comparison) or all(g.name in MEASURES for g in result.growth):
        placed("quantities")
    view = head(result, words) | filled(
        warnings=[words.translate(warning) for warning in result.warnings],
        footer=footer(result.id, result.mode, calls_line(result.calls, words), words),
        errors=placed("errors"),
        segments=placed("by_segment"),
        reviews=placed("accepted", "overruled", "awaiting"),
        waivers=waiver_views(result, words),
        pairwise=pairwise_view(result),
        wire=wire_views(result, words),
        scores=placed("scores"),
        breakdown=breakdown(result),
        rates=rate_views(runs, words),
        confusion=confusion_view(runs, words),
        application=placed("model_table", "readiness_table"),
        security="security" in tables
        and {
            "attacks": list(dict.fromkeys(r.case.attack for r in runs[-1].cases if r.case.attack)),
            "summary": tables.pop("security"),
            "breaches": tables.pop("breaches", None),
        },
        sections=list(tables.values()),
    )
    view["quantities"] = [_quantity(name, result, runs, words) for name in MEASURES]
    view["prompt"] = prompt_parts([run.version for run in runs], words)
    return view


def footer(run: str, mode: str, calls: str, words: Words) -> str:
    return f"{calls} {words.say('Run {id}, in {mode} mode.', id=run, mode=mode)}"


def _quantity(name: str, result: Result, runs: list[Run], words: Words) -> View:
    """The gate's own figures where it has them, else the mean over the cases."""
    currency = result.calls.currency

    def amount(value: float) -> str:
        if name == "cost":
            return str(Money(value, currency))
        return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"

    def mean_of(run: Run) -> str:
        values = [measured(case, [name], currency)[0] for case in run.cases]
        known = [value for value in values if value is not None]
        return amount(fmean(known)) if known else words.say("not measured")

    unit = f" ({SIGNS[currency]})" if name == "cost" else ""
    view = {"title": words.say(QUANTITIES[name]) + unit}
    grown = result.growth if isinstance(result, Comparison) else []
    if not (growth := next((each for each in grown if each.name == name), None)):
        figure = " → ".join(map(mean_of, runs))
        return view | {"figure": figure, "note": words.say("The mean for a case")}
    note = words.say("95% interval") + f" {growth.low - 1:+z.0%} … {growth.high - 1:+z.0%}"
    if growth.limit is not None:
        note += f" · {words.say('Limit')} {growth.limit:+.0%}"
    past = growth.limit is not None and growth.ratio > 1 + growth.limit
    return view | {
        "figure": f"{amount(growth.old)} → {amount(growth.new)}",
        "change": f"{growth.ratio - 1:+z.0%}",
        "tone": "bad" if past else "plain",
        "note": note,
        "interval": True,
    }
