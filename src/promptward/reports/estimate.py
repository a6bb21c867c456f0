"""What a dry run found."""

import msgspec

from promptward.core.estimate import Estimate, Likely
from promptward.core.money import Currency, Money
from promptward.core.run import CallCounts
from promptward.locale import ENGLISH, Words
from promptward.reports.json import FORMAT
from promptward.reports.screen import Screen


def print_estimate(estimate: Estimate, words: Words = ENGLISH) -> None:
    screen, calls, likely = Screen(words), estimate.calls, estimate.likely
    words, spends = screen.words, bool(likely and likely.high.calls)
    if calls.live or not spends:  # an application's calls are in the range alone
        saved = calls.replayed + calls.shared
        saving = words.say("{count:,} saved by recordings or sharing.", count=saved)
        screen.line((_first_line(calls, words), "bold"), " ", saving)
    if likely and spends:
        screen.line((_range_line(likely, calls.currency, words), "bold"))
    for note in estimate.notes:
        screen.line("• ", words.translate(note), indent=1)


def _first_line(calls: CallCounts, words: Words) -> str:
    parts = [words.say("{count:,} call{s} to make", count=calls.live)]
    if calls.live:
        parts.append(words.say("about {count:,} tokens", count=calls.tokens))
    if calls.live and calls.cost is not None:
        parts.append(words.say("about {money}", money=Money(calls.cost, calls.currency)))
    return words.say("Dry run: {parts:, }.", parts=parts)


def _range_line(likely: Likely, currency: Currency, words: Words) -> str:
    low, high = likely.low, likely.high
    parts = [words.say("{low:,} to {high:,} calls", low=low.calls, high=high.calls)]
    if low.calls == high.calls:
        parts = [words.say("{count:,} call{s} to make", count=low.calls)]
    if high.tokens is not None:
        parts.append(words.say("{low:,} to {high:,} tokens", low=low.tokens, high=high.tokens))
    if low.cost is None or high.cost is None:
        parts.append(words.say("at an unknown cost"))
    else:
        least, most = Money(low.cost, currency), Money(high.cost, currency)
        parts.append(words.say("{least} to {most}", least=least, most=most))
    return words.say("Likely in all: {parts:, }.", parts=parts)


def estimate_json(estimate: Estimate) -> bytes:
    body = {"format": FORMAT, "dry_run": True, **msgspec.structs.asdict(estimate)}
    return msgspec.json.format(msgspec.json.encode(body)) + b"\n"
