"""The sentences that every view of blame and mutate shares."""

from promptward.core.explanation import Blame, Coverage, Culprit, Repair, Rule
from promptward.core.sentence import sentence
from promptward.core.text import counted, listed
from promptward.locale import Words
from promptward.reports.sections.errors import errors

UNGUARDED = (
    "An unguarded rule is either untested or unneeded, and this run cannot tell which. "
    "Add a case for it (--draft FILE proposes some), or delete it."
)


def blame_headline(blame: Blame) -> str:
    broken = len(blame.comparison.regressions)
    if blame.culprits:
        traced = len({case for culprit in blame.culprits for case in culprit.cases})
        cases = counted(broken, "case")
        cases = cases if traced == broken else f"{traced} of the {cases} that regressed"
        return f"{len(blame.culprits)} of {counted(len(blame.edits), 'edit')} broke {cases}."
    if broken:
        return sentence("Cannot tell which edit broke {count} case{s}.", count=f"{broken:,}")
    if blame.comparison.verdict == "block":
        return "Cannot tell: the block comes from the suite as a whole, and blame traces cases."
    if blame.comparison.verdict == "inconclusive":
        return "Cannot tell: the comparison is inconclusive."
    return "No case regressed, so there is nothing to blame."


def partners(blame: Blame, culprit: Culprit) -> str:
    """Culprits are shown numbered from 1."""
    places = [str(k + 1) for k, c in enumerate(blame.culprits) if c.number in culprit.together_with]
    others = ", ".join(places)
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
    wording = "Cannot tell the whole cause for {cases}: {why}."
    return [
        (words.say(wording, cases=listed(cases, 12), why=why.rstrip(".")), cases)
        for why, cases in by_reason.items()
    ]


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
    if len(blame.culprits) == len(blame.edits):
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
    line = f"Cases guard {guarded} of {counted(rules, 'rule')} ({coverage.share:.0%})"
    under = f", under the minimum of {coverage.minimum:.0%}" if coverage.exit_code == 1 else ""
    return f"{line}{under}."


def coverage_notes(coverage: Coverage) -> list[str]:
    notes = []
    if unguarded := [rule for rule in coverage.rules if rule.status == "unguarded"]:
        tokens = counted(sum(rule.tokens for rule in unguarded), "token")
        notes += [f"Unguarded rules cost {tokens} a call.", UNGUARDED]
    if any(rule.status == "unresolved" for rule in coverage.rules):
        notes.append("An unresolved rule could not be tried on every case: see the warnings.")
    if coverage.drafts:
        drafts = counted(sum(len(rule.drafted) for rule in coverage.rules), "drafted case")
        notes.append(f"Wrote {drafts} to {coverage.drafts}, each proven to guard its rule.")
    return notes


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
