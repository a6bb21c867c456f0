"""Cases that a model drafts for unguarded rules. Only those proven to guard are kept."""

from pathlib import Path

from msgspec import structs

from promptward.core.explanation import Coverage
from promptward.core.sentence import sentence
from promptward.engine.rounds import run_searches
from promptward.engine.session import Session
from promptward.files.text import shown
from promptward.files.writing import write_whole
from promptward.files.yaml_writing import dump_yaml
from promptward.gate.guards import prove_each
from promptward.jobs.mutate.drafter import Brief, Drafter
from promptward.jobs.mutate.lessons import KINDS
from promptward.jobs.mutate.mutants import Mutants
from promptward.reports.explanation.summary import dropped_note

_HEADER = (
    "# Drafted by a model. Each case passed with its rule and failed without it.\n"
    "# Read them before you add this file to the suite's cases.\n"
)


async def draft(session: Session, mutants: Mutants, coverage: Coverage, path: Path) -> Coverage:
    """Write the proven drafts to `path`, if there are any."""
    numbers = [n for n, rule in enumerate(coverage.rules) if rule.status == "unguarded"]
    texts, example = mutants.rules.texts, next(iter(mutants.cases.values()))
    drafter = Drafter(session, mutants, path, example, per_rule=True)
    drafts = await drafter.write(
        [Brief(texts[n], kind, example.context) for kind in KINDS for n in numbers]
    )
    searches = []
    for number in numbers:
        own = [draft.case.id for draft in drafts if draft.brief.rule == texts[number]]
        searches.append(prove_each(mutants.subjects(number, own), session.job.policy))
    proven = await run_searches(session, searches, lambda k, want: mutants.take(numbers[k], want))
    rules = list(coverage.rules)
    for number, cases in zip(numbers, proven, strict=True):
        rules[number] = structs.replace(rules[number], drafted=cases)
    guarding = {case for cases in proven for case in cases}
    kept = [draft.row for draft in drafts if draft.case.id in guarding]
    coverage.warnings.extend(drafter.warnings())
    if kept:
        write_whole(path, (_HEADER + dump_yaml(kept)).encode())
    elif numbers and not drafts:
        coverage.warnings.append("The model drafted no usable case. Set a stronger one as judge.")
    elif numbers:
        coverage.warnings.append(
            sentence(
                "The model drafted {count} usable case{s}, and none was proven to guard.",
                count=len(drafts),
            )
        )
    if drafter.dropped:
        coverage.warnings.append(dropped_note(drafter.dropped))
    return structs.replace(coverage, rules=rules, drafts=shown(path) if kept else "")
