"""The lines that head every report."""

from collections import Counter

from promptward.core.comparison import CaseChange, Comparison
from promptward.core.money import Money
from promptward.core.run import CallCounts, CaseResult, Run, Version
from promptward.core.sentence import Sentence
from promptward.core.verdict import Verdict
from promptward.locale import ENGLISH, Words
from promptward.reports.sections import Section
from promptward.reports.sections.waivers import WAIVE, waive_command

BLAME = "To find the edit that did it, run {command} with the same --old, --new and cases."
_RAISE_LIMIT = "If the growth is intended, raise its limit under {command} in the suite file."
_RAISE_SHARE = (
    "If the new behaviour is intended, raise its limit under {command} in the suite file."
)
_WHOLE_FALL = (
    "No waiver covers a fall of the whole suite. If it is intended, correct the checks that no "
    "longer apply, or waive them in the cases that may fall: {command}"
)
_WAIVE_CHECKS = "promptward waive CASE... --check LABEL --until DATE --reason TEXT"
_ASK_AGAIN = (
    "A judge's unreadable reply is recorded too, so running again repeats it. Ask anew with "
    "{command}, or set a stronger judge."
)
_MOCKS_PASS = "The mocks pass. That says nothing yet of a real model."
_UNCLEARED = "No regression was proven, but a fall has not been ruled out."
_ADVICE: dict[Verdict, str] = {
    "pass": "Safe to ship, as far as these cases show.",
    "conditional": "Ship with care.",
    "review": "A person must look before this ships.",
    "inconclusive": "The question is still open.",
    "block": "Do not ship.",
}
_STATUSES = {"fail": "failed", "error": "with errors", "flaky": "flaky", "skip": "skipped"}
# Tables' columns that hold the product's own words. The others hold figures, or others' text.
_OWN_WORDS = (
    "Changed on the wire",
    "Error",
    "Rate",
    "Per case",
    "Security",
    "Verdict",
    "Cost",
    "Result",
    "Change",
)


def advice(comparison: Comparison) -> str:
    """What the verdict means for the release. Only a suite cleared on real replies is safe."""
    if comparison.mode == "mock" and comparison.exit_code == 0:
        return _MOCKS_PASS
    codes = {reason.code.removeprefix("pairwise_") for reason in comparison.reasons}
    cleared = codes & {"cleared", "better"} and "undecided" not in codes
    return (
        _UNCLEARED if comparison.verdict == "pass" and not cleared else _ADVICE[comparison.verdict]
    )


def groups_of(row: CaseChange | CaseResult, shadow: bool = False) -> list[str]:
    """Return the names of the counts that a case is in, such as "regressed" and "critical".

    Most logged requests have no checks, so in a shadow replay "same" is kept for the same answer.
    """
    if isinstance(row, CaseResult):
        return [_STATUSES.get(row.status, "passed")]
    more = {"critical": row.severity == "critical", "failing on both sides": row.always_fails}
    more["scored lower"] = row.scored_lower
    differs = shadow and row.change == "same" and row.old.output != row.new.output
    return [
        "answer differs" if differs else row.change,
        *(name for name, holds in more.items() if holds),
    ]


def change_counts(comparison: Comparison) -> dict[str, int]:
    """The five counts that are always given, and the others where they are not 0."""
    shadow = bool(comparison.segments)
    found = Counter(name for case in comparison.cases for name in groups_of(case, shadow))
    always = {name: found[name] for name in ("regressed", "critical", "improved", "same", "flaky")}
    return always | +found


def troubled(comparison: Comparison) -> list[CaseChange]:
    """The cases to show with their answers: regressions, then failures that ask for review."""
    flagged = {case for r in comparison.reasons if r.verdict == "review" for case in r.cases}
    shown = sorted(comparison.regressions, key=lambda change: change.severity != "critical")
    for change in comparison.cases:
        held_up = change.id in flagged and change.change != "regressed"
        if held_up and any(sample.failed_checks for sample in change.new.samples):
            shown.append(change)
    return shown


def status_counts(run: Run) -> dict[str, int]:
    """Every status but "pass" that some case has."""
    found = Counter[str](result.status for result in run.cases)
    return {name: found[status] for status, name in _STATUSES.items() if found[status]}


def passed_line(run: Run, words: Words) -> str:
    passed = sum(result.status in ("pass", "flaky") for result in run.cases)
    return words.say("{passed:,} of {count:,} passed", passed=passed, count=len(run.cases))


def version_label(version: Version, words: Words) -> str:
    if version.label.startswith("run "):
        return words.say("run {id}", id=version.label.removeprefix("run "))
    return words.say("baseline") if version.label == "baseline" else version.label


def describe(version: Version, words: Words = ENGLISH) -> str:
    model = version.prompt.model.name if version.prompt else None
    label = version_label(version, words)
    return words.say("{label} on {model}", label=label, model=model) if model else label


def blamable(comparison: Comparison) -> bool:
    """Whether `blame` could say which edit caused a block."""
    one_prompt = comparison.new.version.prompt and not comparison.segments
    return bool(comparison.verdict == "block" and comparison.regressions and one_prompt)


def _judge_unread(comparison: Comparison) -> bool:
    """Whether a judge replied, and its reply gave an error."""
    pairs = comparison.pairwise.pairs if comparison.pairwise else []
    samples = (s for change in comparison.cases for s in change.old.samples + change.new.samples)
    return any(pair.error_kind == "check" for pair in pairs) or any(
        s.failure and s.failure.kind == "check" and any(c.role == "judge" for c in s.check_calls)
        for s in samples
    )


def remedies(comparison: Comparison) -> dict[tuple[str, str], object]:
    """The steps that may lift a verdict with the prompt as it is, and whether each applies."""
    waive = waive_command(comparison)
    held = {reason.code for reason in comparison.reasons if reason.verdict in ("block", "review")}
    return {
        (WAIVE, waive): waive,
        (_WHOLE_FALL, _WAIVE_CHECKS): "suite_worse" in held and not waive,
        (_RAISE_LIMIT, "gate.limits"): held & {"limit", "limit_unproven"},
        (_RAISE_SHARE, "gate.behaviour"): any(code.startswith("behaviour_") for code in held),
        (_ASK_AGAIN, "--mode live"): comparison.verdict == "inconclusive"
        and _judge_unread(comparison),
    }


def ways_on(comparison: Comparison) -> list[tuple[str, str]]:
    """What to do about a change that is held up: each step's wording, and the command in it."""
    steps = {(BLAME, "promptward blame"): blamable(comparison), **remedies(comparison)}
    return [step for step, applies in steps.items() if applies]


def calls_line(calls: CallCounts, words: Words = ENGLISH) -> str:
    if calls.mocked:
        return words.say(
            "Calls: {live:,} made, {mocked:,} mocked.", live=calls.live, mocked=calls.mocked
        )
    spent = [words.say("{count:,} tokens", count=calls.tokens)] if calls.tokens else []
    if calls.live and calls.cost is not None:
        spent.append(str(Money(calls.cost, calls.currency)))
    return words.say(
        "Calls: {live:,} made{spent}, {saved:,} saved ({replayed:,} replayed, {shared:,} shared).",
        live=calls.live,
        spent=f" ({', '.join(spent)})" if spent else "",
        saved=calls.replayed + calls.shared,
        replayed=calls.replayed,
        shared=calls.shared,
    )


def translated(section: Section, words: Words) -> Section:
    title = section.columns[0]
    own = [name in _OWN_WORDS or title == "Readiness" for name in section.columns]
    rows = []
    for row in section.rows:
        cells = zip(row, own, strict=True)
        rows.append(
            [words.translate(c) if ours or isinstance(c, Sentence) else c for c, ours in cells]
        )
    named_by_users = title.startswith("Intent ↓")
    columns = [name if named_by_users else words.translate(name) for name in section.columns[1:]]
    return Section([words.translate(title), *columns], rows)
