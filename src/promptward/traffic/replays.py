"""A logged exchange as a case to replay, and the answer that it was served."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from msgspec import structs

from promptward.checks import check_traits
from promptward.core.application import CRASH
from promptward.core.case import Case, Expectation
from promptward.core.digest import digest
from promptward.core.message import assistant_message, system_message, user_message
from promptward.core.sample import Halt, Trace
from promptward.core.text import fold
from promptward.core.traffic import PRODUCTION, Exchange
from promptward.suite.cases import Defaults
from promptward.suite.expectations import expectations
from promptward.traffic.drafting import UNREVIEWED, exchange_id, logged_results


class Replay(NamedTuple):
    case: Case
    served: Trace
    segment: str
    repeat: int  # how many before it ask the same, each of which needs answers of its own


def replays(
    sample: Iterable[tuple[str, Exchange]], defaults: Defaults, cases: list[Case]
) -> list[Replay]:
    """Each has the checks that the suite gives every case, or those of the case that it is."""
    # A draft's checks were fitted to the served answer, so any other could only do worse.
    known = {_asks(c): c.checks for c in cases if not (c.turns or c.fault or UNREVIEWED in c.tags)}
    found, repeats, ids = [], Counter[str](), Counter[str]()
    for segment, exchange in sample:
        ids[name := exchange_id(exchange)] += 1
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
        found.append(Replay(case, _served(exchange), segment, repeats[asks]))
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
        halt=Halt(CRASH, "the request failed in production") if is_unanswered(exchange) else None,
    )


def is_unanswered(exchange: Exchange) -> bool:
    return exchange.trouble == "failure" and not exchange.output
