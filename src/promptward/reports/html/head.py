"""The report's first screen: can I ship, why not, and what do I do next."""

from promptward.core.comparison import Comparison, Result
from promptward.core.run import Run, Version
from promptward.core.verdict import MOCKED, Reason
from promptward.locale import Words
from promptward.reports.html.plain import View, filled
from promptward.reports.summary import (
    BLAME,
    advice,
    blamable,
    change_counts,
    passed_line,
    remedies,
    status_counts,
    version_label,
)

_TONES = {
    **dict.fromkeys(("regressed", "critical", "failed"), "bad"),
    **dict.fromkeys(("improved", "passed"), "good"),
    **dict.fromkeys(("flaky", "unresolved", "scored lower"), "warn"),
    **dict.fromkeys(("error", "with errors"), "odd"),
}
_FINDINGS = {"worse": "bad", "undecided": "warn", "cleared": "good", "better": "good"}

_READ = "Read the failing answers below. Correct the prompt, or the case if it is wrong."
_REVIEW = "Have a person grade the doubtful answers with {command}, then run this again."
_ERRORS = "Deal with the errors listed below, then run this again."
_REAL = "Run this again without --mode mock, to test the prompt on a real model."
_SETTLE = (
    "To settle the open question, allow more calls with {command} in the suite file. A replay, "
    "--repeat and --gate majority make none for it."
)
_MORE = "Add cases or samples, or remove what the reasons name, then run this again."
_ACCEPT = "Once it ships, make this run the baseline with {command}."
_WATCH = "Before it ships, test it on your own cases too, with {command}."


def head(result: Result, words: Words) -> View:
    if isinstance(result, Comparison):
        counts = change_counts(result)
        view = filled(
            tone=result.verdict,
            badge=words.say(result.verdict.upper()),
            headline=words.say(advice(result)),
            versions=[
                version_view(result.old.version, words, words.say("Old")),
                version_view(result.new.version, words, words.say("New")),
            ],
            reasons=[reason_view(reason, words) for reason in result.reasons],
            gauges=_gauges(result, words),
        )
        steps = _after_comparison(result)
    else:
        counts = {"failed": 0} | status_counts(result)
        counts["passed"] = sum(case.status == "pass" for case in result.cases)
        view = filled(
            tone={0: "good", 1: "bad", 3: "odd"}.get(result.exit_code, "warn"),
            headline=passed_line(result, words),
            versions=[version_view(result.version, words)],
            reasons=[reason_view(MOCKED, words)] * (result.mode == "mock"),
        )
        steps = _after_run(result)
    if result.mode == "mock":
        steps.append((_REAL, ""))
    view["next"] = [_step(wording, command, words) for wording, command in steps]
    view["counts"] = [
        {"name": name, "label": words.say(name), "count": count, "tone": _TONES.get(name, "")}
        for name, count in counts.items()
    ]
    return view


def reason_view(reason: Reason, words: Words) -> View:
    """Return a reason for the page, which folds a `minor` one away if others stop the change."""
    notable = reason.code.startswith(("mock", "waiver_applied", "behaviour_"))
    view = {"verdict": reason.verdict, "text": words.reason(reason), "cases": reason.cases}
    return view | filled(minor=reason.verdict == "pass" and not notable)


def version_view(version: Version, words: Words, side: str = "") -> View:
    model = version.prompt and version.prompt.model.name
    return filled(side=side, label=version_label(version, words), model=model)


def _gauges(comparison: Comparison, words: Words) -> list[View]:
    """Each finding on the whole suite, in points of 100, to be drawn against its margin."""

    def gauge(title: str, finding: str, points: dict[str, int], margin: float, note: str) -> View:
        # Beside a change that is stopped or untested, green would read as leave to ship.
        trusted = comparison.exit_code == 0 and comparison.mode != "mock"
        tone = _FINDINGS[finding] if trusted or _FINDINGS[finding] != "good" else "plain"
        texts = {"title": title, "finding": words.say(finding), "note": note}
        return {**texts, **points, "tone": tone, "margin": round(100 * margin, 1)}

    gauges = []
    if overall := comparison.overall:
        note = words.say("The change in mean score, in points of 100.")
        title = words.say("The suite as a whole")
        gauges.append(gauge(title, overall.finding, overall.points(), overall.margin, note))
    if pairwise := comparison.pairwise:
        points = {name: round(100 * getattr(pairwise, name)) for name in ("change", "low", "high")}
        note = words.say("The share of pairs that the new side won, less the share that it lost.")
        margin = overall.margin if overall else 0
        gauges.append(gauge(words.say("Side by side"), pairwise.finding, points, margin, note))
    return gauges


def _after_comparison(comparison: Comparison) -> list[tuple[str, str]]:
    """Each step's wording, and the command in it."""
    verdict, overall = comparison.verdict, comparison.overall
    samples = (s for change in comparison.cases for s in change.old.samples + change.new.samples)
    erred = any(sample.failure for sample in samples)
    unsettled = overall and overall.finding == "undecided" and overall.calls_to_settle
    shadow = bool(comparison.segments)
    passed = comparison.exit_code == 0 and comparison.mode != "mock"
    steps = {
        (_ERRORS, ""): erred,
        (BLAME, "promptward blame"): blamable(comparison),
        (_READ, ""): verdict == "block" and not blamable(comparison),
        (_REVIEW, "promptward review"): verdict == "review",
        **remedies(comparison),
        (_MORE, ""): verdict == "inconclusive" and not erred,
        (_SETTLE, "gate.margin_calls"): unsettled and verdict != "block",
        (_ACCEPT, "promptward accept"): passed and not shadow,
        (_WATCH, "promptward compare"): passed and shadow,
    }
    return [step for step, applies in steps.items() if applies]


def _after_run(run: Run) -> list[tuple[str, str]]:
    statuses = {case.status for case in run.cases}
    steps = {
        (_ERRORS, ""): "error" in statuses,
        (_READ, ""): "fail" in statuses,
        (_REVIEW, "promptward review"): any(case.awaits_review for case in run.cases),
        (_ACCEPT, "promptward accept"): run.exit_code == 0 and run.mode != "mock",
    }
    return [step for step, applies in steps.items() if applies]


def _step(wording: str, command: str, words: Words) -> list[str]:
    """The words before a command, the command, and the words after it."""
    before, _, after = words.say(wording, command="\n").partition("\n")
    return [before, command, after]
