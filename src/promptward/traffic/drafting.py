"""A logged exchange as a row of a case file, with checks drafted from what was served."""

from collections.abc import Mapping
from typing import Any

from promptward.checks.json_shape import json_shape
from promptward.checks.language import languages_of
from promptward.checks.refusal import refusal_in
from promptward.core.arguments import arguments_of
from promptward.core.conversation import ToolResult
from promptward.core.digest import digest
from promptward.core.message import Message
from promptward.core.text import counted, excerpt, quote
from promptward.core.traffic import PRODUCTION, Exchange
from promptward.templates.jinja import has_syntax

UNREVIEWED = "unreviewed"


def exchange_id(exchange: Exchange) -> str:
    """Named for what it asks, so that a request keeps its id from log to log."""
    return f"log-{digest(exchange.input, exchange.context, exchange.vars, exchange.history)[:8]}"


def logged_results(exchange: Exchange) -> dict[str, list[ToolResult]]:
    results: dict[str, list[ToolResult]] = {}
    for use in exchange.tools:
        if use.result is not None:
            result = ToolResult(arguments_of(use.call) or {}, use.result)
            results.setdefault(use.call.name, []).append(result)
    return results


def drafted_row(exchange: Exchange, seen: int) -> dict[str, Any]:
    """Its checks are under `prefer`: what was served is not yet known to be right."""
    served = "" if exchange.output is None else f" Served: {quote(exchange.output, 200)}"
    row = {
        "id": exchange_id(exchange),
        "description": f"{counted(seen, 'request')}, as at {exchange.where}.{served}",
        "history": list(map(_written, exchange.history)),
        "input": exchange.input,
        "context": exchange.context,
        "vars": exchange.vars,
        "tool_results": {
            name: [{"args": result.args, "result": result.content} for result in results]
            for name, results in logged_results(exchange).items()
        },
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
