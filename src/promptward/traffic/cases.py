"""A logged exchange as a case: drafted for a case file, or replayed beside what was served."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from msgspec import structs

from promptward.checks import check_traits
from promptward.checks.json_shape import json_shape
from promptward.checks.language import languages_of
from promptward.checks.refusal import refusal_in
from promptward.core.application import CRASH
from promptward.core.arguments import arguments_of
from promptward.core.case import Case, Expectation
from promptward.core.conversation import ToolResult
from promptward.core.digest import digest
from promptward.core.message import Message, assistant_message, system_message, user_message
from promptward.core.sample import Halt, Trace
from promptward.core.sentence import sentence
from promptward.core.text import counted, excerpt, fold, quote
from promptward.core.traffic import PRODUCTION, Exchange
from promptward.suite.cases import Defaults
from promptward.suite.expectations import expectations
from promptward.templates.jinja import has_syntax

UNREVIEWED = "unreviewed"


def exchange_id(exchange: Exchange) -> str:
    """An id made from what the exchange asks, so that it is the same in every log."""
    return f"log-{digest(exchange.input, exchange.context, exchange.vars, exchange.history)[:8]}"


def logged_results(exchange: Exchange) -> dict[str, list[ToolResult]]:
    results: dict[str, list[ToolResult]] = {}
    for use in exchange.tools:
        if use.result is not None:
            result = ToolResult(arguments_of(use.call) or {}, use.result)
            results.setdefault(use.call.name, []).append(result)
    return results


def drafted_row(exchange: Exchange, seen: int) -> dict[str, Any]:
    """A case file's row, whose checks are under `prefer` until a person has reviewed them."""
    served = "" if exchange.output is None else f" Served: {quote(exchange.output, 200)}"
    results = {}
    for name, logged in logged_results(exchange).items():
        results[name] = [{"args": result.args, "result": result.content} for result in logged]
    row = {
        "id": exchange_id(exchange),
        "description": f"{counted(seen, 'request')}, as at {exchange.where}.{served}",
        "history": list(map(_written, exchange.history)),
        "input": exchange.input,
        "context": exchange.context,
        "vars": exchange.vars,
        "tool_results": results,
        "tags": [PRODUCTION, *filter(None, [exchange.trouble]), UNREVIEWED],
        "review": True,
        "prefer": _checks(exchange),
    }
    return {key: value for key, value in row.items() if value}


def _written(message: Message) -> Mapping[str, object]:
    return {message["role"]: message["content"]} if len(message) == 2 else message


def _checks(exchange: Exchange) -> dict[str, Any]:
    output = (exchange.output or "").strip()
    checks: dict[str, Any] = {}
    if exchange.trouble or exchange.output is None:
        checks = {"clean_text": True} if exchange.tools else {"min_chars": 1}
        stock = excerpt(output, 40).removesuffix("…")
        if exchange.trouble == "fallback" and stock and not has_syntax(stock):
            checks["not_contains"] = [stock]
        return checks | _language(exchange.input)
    if names := [use.call.name for use in exchange.tools if not has_syntax(use.call.name)]:
        checks["tools"] = names
    if not output:
        return checks
    shape = json_shape(output)
    is_data = shape.form == "valid" and isinstance(shape.value, dict | list)
    checks |= {"json": True} if is_data else _language(output)
    checks["refuses"] = refusal_in(output) is not None
    return checks | {"max_chars": max(200, round(2 * len(output) + 50, -2))}


def _language(text: str) -> dict[str, str]:
    found = languages_of(text)
    return {"language": found[0]} if len(found) == 1 and found != ["other"] else {}


class LoggedCase(NamedTuple):
    """A logged request as a case, with the answer that it was served."""

    case: Case
    served: Trace
    segment: str
    repeat: int  # how many before it ask the same, each of which needs answers of its own


def replays(
    sample: Iterable[tuple[str, Exchange]], defaults: Defaults, cases: list[Case]
) -> list[LoggedCase]:
    """A case for each exchange, with the checks of the case that it is, else the suite's own."""
    # A draft's checks were fitted to the served answer, so any other could only do worse.
    known = {_asks(c): c.checks for c in cases if not (c.turns or c.fault or UNREVIEWED in c.tags)}
    found, repeats, ids = [], Counter[str](), Counter[str]()
    for segment, exchange in sample:
        name = exchange_id(exchange)
        ids[name] += 1
        case = Case(
            id=name if ids[name] == 1 else f"{name}-{ids[name]}",
            input=exchange.input,
            context=exchange.context,
            vars=defaults.vars | exchange.vars,
            history=exchange.history,
            tool_results=logged_results(exchange),
            tags=[PRODUCTION],
            where=exchange.where,
        )
        asks = _asks(case)
        checks = known.get(asks) or expectations(defaults.checks, case.variables())
        case = structs.replace(case, checks=_comparable(checks))
        found.append(LoggedCase(case, _served(exchange), segment, repeats[asks]))
        repeats[asks] += 1
    return found


def _asks(case: Case) -> str:
    return digest(fold(case.input).strip(), case.context, case.history)


def _comparable(checks: list[Expectation]) -> list[Expectation]:
    return [check for check in checks if is_logged(check.name)]


def is_logged(check: str) -> bool:
    """Whether a log holds what the check of this name goes by."""
    return check_traits(check).basis in ("text", "opinion", "tool calls")


def _served(exchange: Exchange) -> Trace:
    system = [system_message(exchange.system)]
    return Trace(
        output=exchange.output or "",
        messages=[
            *(system if exchange.system else []),
            *exchange.history,
            user_message(exchange.input),
            assistant_message(exchange.output or ""),
        ],
        tool_calls=[use.call for use in exchange.tools],
        halt=Halt(CRASH, sentence("the request failed in production"))
        if is_unanswered(exchange)
        else None,
    )


def is_unanswered(exchange: Exchange) -> bool:
    return exchange.trouble == "failure" and not exchange.output
