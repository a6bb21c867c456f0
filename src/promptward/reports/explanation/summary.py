"""The sentences that every view of blame and mutate shares."""

from collections.abc import Mapping

from promptward.core.errors import Where
from promptward.core.explanation import Blame, Coverage, Culprit, Dropped, Generated, Repair, Rule
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.locale import Words
from promptward.reports.sections.errors import errors

UNGUARDED = (
    "An unguarded rule is either untested or unneeded, and this run cannot tell which. "
    "Add a case for it (--draft FILE proposes some), or delete it."
)
_DROPPED: dict[Dropped, str] = {
    "unreadable": "{count} unreadable",
    "copied": "{count} copied from the request",
    "duplicate": "{count} repeated",
    "other_language": "{count} in another language",
    "no_check": "{count} without a usable check",
    "off_subject": "{count} off the rule's subject",
}


def blame_headline(blame: Blame) -> str:
    broken = len(blame.comparison.regressions)
    if blame.culprits:
        traced = len({case for culprit in blame.culprits for case in culprit.cases})
        edits = sentence(
            "{culprits} of {count:,} edit{s}", culprits=len(blame.culprits), count=len(blame.edits)
        )
        if traced == broken:
            return sentence("{edits} broke {count:,} case{s}.", edits=edits, count=broken)
        return sentence(
            "{edits} broke {traced} of the {count:,} case{s} that regressed.",
            edits=edits,
            traced=traced,
            count=broken,
        )
    if broken:
        return sentence("Cannot tell which edit broke {count} case{s}.", count=f"{broken:,}")
    if blame.comparison.verdict == "block":
        return "Cannot tell: the block comes from the suite as a whole, and blame traces cases."
    if blame.comparison.verdict == "inconclusive":
        return "Cannot tell: the comparison is inconclusive."
    return "No case regressed, so there is nothing to blame."


def place(where: Where, words: Words) -> str:
    return str(where) if where.file else words.say("(no single place in the source)")


def partners(blame: Blame, culprit: Culprit) -> str:
    """Return a note on the other culprits that this one needs to do harm, or ""."""
    places = [str(k + 1) for k, c in enumerate(blame.culprits) if c.number in culprit.together_with]
    others = listed(places, None)
    if places and culprit.joint_cases != culprit.cases:
        return sentence(
            "({cases} only together with culprit {others})",
            cases=listed(culprit.joint_cases),
            others=others,
        )
    return sentence("only together with culprit {others}", others=others) if places else ""


def unexplained(blame: Blame, words: Words) -> list[tuple[str, list[str]]]:
    """A sentence for each reason why cases stayed unexplained, and those cases."""
    by_reason: dict[str, list[str]] = {}
    for case, why in blame.unexplained.items():
        by_reason.setdefault(why, []).append(case)
    found = []
    for why, cases in by_reason.items():
        facts = {"cases": listed(cases, 12), "why": why}
        if why.endswith("."):
            found.append(
                (words.say("Cannot tell the whole cause for {cases}: {why}", **facts), cases)
            )
        else:
            found.append(
                (words.say("Cannot tell the whole cause for {cases}: {why}.", **facts), cases)
            )
    return found


def repair_lines(blame: Blame, repair: Repair) -> list[str]:
    lines = [reason.text for reason in repair.comparison.reasons if reason.verdict != "pass"]
    if failed := errors(repair.comparison):
        lines.append(sentence("A sample failed: {error}", error=failed.rows[0][0]))
    known = {change.id for change in blame.comparison.regressions}
    if more := [change.id for change in repair.comparison.regressions if change.id not in known]:
        lines.append(
            sentence(
                "Take the repair and run blame again to trace the rest: {cases}.",
                cases=listed(more, 12),
            )
        )
    if not repair.prompt:
        lines.append("They were reverted in the requests only. Make the change in your code.")
    elif len(blame.culprits) == len(blame.edits):
        lines.append("Every edit is a culprit, so this is the old prompt again.")
    if repair.kept:
        lines.append(sentence("Improvements that survive: {cases}.", cases=listed(repair.kept, 12)))
    if repair.lost:
        lines.append(
            sentence("Improvements no longer confirmed: {cases}.", cases=listed(repair.lost, 12))
        )
    if not any(change.change == "improved" for change in blame.comparison.cases):
        lines.append("The new prompt had no confirmed improvement to keep.")
    return lines


def coverage_headline(coverage: Coverage) -> str:
    guarded, rules = sum(rule.guarded for rule in coverage.rules), len(coverage.rules)
    if coverage.exit_code == 1:
        return sentence(
            "Cases guard {guarded:,} of {count} rule{s} ({share:.0%}), under the "
            "minimum of {least:.0%}.",
            guarded=guarded,
            count=rules,
            share=coverage.share,
            least=coverage.minimum,
        )
    return sentence(
        "Cases guard {guarded:,} of {count} rule{s} ({share:.0%}).",
        guarded=guarded,
        count=rules,
        share=coverage.share,
    )


def coverage_notes(coverage: Coverage) -> list[str]:
    notes: list[str] = []
    if coverage.generated:
        notes += _generated_notes(coverage.generated, coverage.rules)
    elif unguarded := [rule for rule in coverage.rules if rule.status == "unguarded"]:
        tokens = f"{sum(rule.tokens for rule in unguarded):,}"
        notes += [
            sentence("Unguarded rules cost {count} token{s} a call.", count=tokens),
            UNGUARDED,
        ]
    if any(rule.status == "unresolved" for rule in coverage.rules):
        notes.append("An unresolved rule could not be tried on every case: see the warnings.")
    if coverage.drafts:
        drafts = sum(len(rule.drafted) for rule in coverage.rules)
        notes.append(
            sentence(
                "Wrote {count} drafted case{s} to {file}, each proven to guard its rule.",
                count=drafts,
                file=coverage.drafts,
            )
        )
    return notes


def _generated_notes(generated: Generated, rules: list[Rule]) -> list[str]:
    count, file = len(generated.cases), generated.file
    notes = [sentence("Wrote {count:,} case{s} to {file}.", count=count, file=file)]
    if generated.failing:
        notes.append(
            sentence(
                'Tagged {count:,} as "already-fails": the prompt or the case is wrong.',
                count=len(generated.failing),
            )
        )
    if generated.dropped:
        notes.append(dropped_note(generated.dropped))
    if any(rule.status == "unguarded" for rule in rules):
        notes.append(
            "No case drafted for an unguarded rule was proven to fail without it, so its deletion "
            "may go unnoticed."
        )
    if generated.suite:
        notes.append(
            sentence(
                "Wrote {file}. Keep a copy of the prompt, and after an edit run: "
                "promptward compare --old COPY",
                file=generated.suite,
            )
        )
    return notes


def dropped_note(dropped: Mapping[Dropped, int]) -> str:
    return sentence(
        "Dropped {count:,} unusable draft{s}: {reasons:, }.",
        count=sum(dropped.values()),
        reasons=[
            sentence(why, count=dropped[key]) for key, why in _DROPPED.items() if key in dropped
        ],
    )


def about(rule: Rule, words: Words) -> str:
    facts = [
        words.say(
            "about {count:,} token{s}" if rule.estimated else "{count:,} token{s}",
            count=rule.tokens,
        )
    ]
    facts += [words.say("by {cases}", cases=listed(rule.cases))] if rule.cases else []
    facts += [words.say("drafted {cases}", cases=listed(rule.drafted))] if rule.drafted else []
    return " · ".join(facts)
