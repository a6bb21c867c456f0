"""Approving regressions, removed cases and loosened checks or settings."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from msgspec import structs

from promptward.core.comparison import Comparison
from promptward.core.errors import InputError, unknown
from promptward.core.grades import Held
from promptward.core.review import Review
from promptward.core.sentence import labelled, sentence
from promptward.core.text import listed
from promptward.core.traffic import PRODUCTION
from promptward.core.waiver import Concession, Waiver
from promptward.engine.options import File, open_suite
from promptward.store.comparisons import Comparisons
from promptward.store.git import user_name
from promptward.store.reviews import Reviews
from promptward.store.runs import Runs, read_head, read_run
from promptward.store.waivers import Waivers, read_date, today
from promptward.suite.loading import Suite

OneOrMany = str | Sequence[str]


def waive(
    cases: OneOrMany = (),
    *,
    reason: str,
    check: OneOrMany = (),
    setting: OneOrMany = (),
    until: str | date | None = None,
    author: str | None = None,
    suite: File | None = None,
) -> list[Waiver]:
    """Accept what the latest comparison flagged for these cases. Returns the waivers written.

    `check` and `setting` narrow that down; `setting` with no case names a setting of the gate, and
    `check` with no case is "pairwise", a loss side by side, or "collapse". A case's `check` that
    was not flagged is allowed to regress. Raises InputError if nothing is found.
    """
    last_day = read_date(str(until or ""))
    if last_day and last_day < today():
        raise InputError(
            sentence(
                "--until {last_day} is in the past, so the waiver would cover nothing.",
                last_day=last_day,
            )
        )
    if not (reason := reason.strip()):
        raise InputError("say why with --reason.")
    found = open_suite(suite)
    author = (author or "").strip() or user_name(found.folder)
    comparison = _latest_comparison(found.store)
    concessions: list[Concession] = []
    for case, part, name in _targets(cases, check, setting):
        concessions += _concessions(found, comparison, case, part, name)
    waivers = [
        Waiver(*structs.astuple(each), reason=reason, author=author, date=today(), until=last_day)
        for each in dict.fromkeys(concessions)
    ]
    file = Waivers(found.store)
    replaced = {_slot(waiver) for waiver in waivers}
    file.revise(waivers, [waiver for waiver in file.read() if _slot(waiver) in replaced])
    return waivers


def waivers(*, suite: File | None = None) -> list[Waiver]:
    """Return the suite's waivers, expired ones included."""
    return Waivers(open_suite(suite).store).read()


def remove_waivers(
    cases: OneOrMany = (),
    *,
    check: OneOrMany = (),
    setting: OneOrMany = (),
    suite: File | None = None,
) -> list[Waiver]:
    """Remove the waivers that `waive` would write for the same arguments, and return them.

    A review that accepted such a regression keeps its grade, and no longer accepts it.
    """
    store = open_suite(suite).store
    file, dropped = Waivers(store), []
    held = file.read()
    for case, part, name in _targets(cases, check, setting):
        if not (found := [waiver for waiver in held if _matches(waiver, case, part, name)]):
            known = listed([waiver.name for waiver in held], 8) or "none"
            raise InputError(
                sentence(
                    'there is no waiver for "{name}". Waived: {known}.',
                    name=name or case,
                    known=known,
                )
            )
        dropped += found
    file.revise([], dropped)
    gone, reviews = {waiver.concession for waiver in dropped}, Reviews(store)
    grades = [review for own in reviews.held().values() for review in own]
    if accepting := [review for review in grades if gone.intersection(_accepted_by(review))]:
        reviews.add([structs.replace(r, accepted=False, replaces=[r.id]) for r in accepting])
    return list(dict.fromkeys(dropped))


def follow_reviews(store: Path, before: Held, after: Held) -> None:
    """Waive what reviews newly accept, and remove the waivers of acceptances that were taken back.

    `before` and `after` are the grades that hold on either side of some grading.
    """
    file = Waivers(store)
    held = file.read()
    then, now = _waivers_of(before), _waivers_of(after)
    drop = [w for w in held if _undated(w) in then and _undated(w) not in now]
    valid = {w.concession for w in held if w not in drop and not w.expired(today())}
    add = {w.concession: w for w in now if w not in then and w.concession not in valid}
    # Another reviewer may have accepted the same check for another answer.
    dropped = {waiver.concession for waiver in drop}
    add |= {waiver.concession: waiver for waiver in now if waiver.concession in dropped}
    drop += [waiver for waiver in held if waiver.concession in add]
    if add or drop:
        file.revise([structs.replace(waiver, date=today()) for waiver in add.values()], drop)


def _undated(waiver: Waiver) -> Waiver:
    return structs.replace(waiver, date="", until="")


def _waivers_of(held: Held) -> list[Waiver]:
    """Return a waiver for each regression that these reviews accept."""
    found = []
    for reviews in held.values():
        for review in reviews:
            for concession in _accepted_by(review):
                fields = structs.astuple(concession)
                found.append(Waiver(*fields, reason=review.reason, author=review.author))
    return found


def _accepted_by(review: Review) -> list[Concession]:
    labels = review.automatic.failed if review.accepted else []
    return [Concession("regression", review.case, label) for label in labels]


def _targets(
    cases: OneOrMany, checks: OneOrMany, settings: OneOrMany
) -> list[tuple[str, str, str]]:
    """Each case with "check" or "setting" and its name, or with two blanks for the whole case."""
    cases, checks, settings = (
        [names] if isinstance(names, str) else list(names) for names in (cases, checks, settings)
    )
    of_whole_suite = all(name.partition(":")[0] in ("pairwise", "collapse") for name in checks)
    named = [*cases, *checks, *settings]
    if not (named and all(named) and (cases or of_whole_suite)):
        raise InputError("name a case, or a setting of the gate with --setting.")
    parts = [("check", name) for name in checks]
    parts += [("setting", name.removeprefix("gate.")) for name in settings]
    return [(case, *part) for case in cases or [""] for part in parts or [("", "")]]


def _matches(concession: Concession, case: str, part: str, name: str) -> bool:
    return concession.case == case and (not part or getattr(concession, part) == name)


def _slot(waiver: Waiver) -> Concession:
    """What a waiver is about. A later one about the same thing takes its place."""
    return structs.replace(waiver.concession, change="")


def _latest_comparison(store: Path) -> Comparison | None:
    comparisons = Comparisons(store)
    for path in reversed(Runs(store).paths()):
        if comparisons.path(path.stem).exists() and read_head(path).group != PRODUCTION:
            return comparisons.of(read_run(path))
    return None


def _concessions(
    suite: Suite, comparison: Comparison | None, case: str, part: str, name: str
) -> list[Concession]:
    """What is to be waived for one target. Raises InputError if there is nothing."""
    flagged = []
    if comparison:
        applied = [use.waiver.concession for use in comparison.waivers if use.status == "applied"]
        flagged = comparison.waivable + applied
    if found := [each for each in flagged if _matches(each, case, part, name)]:
        return found
    if case and part == "check":
        cases = {change.id: change.case for change in comparison.cases} if comparison else {}
        if case not in cases:
            cases = {each.id: each for each in suite.cases()}
        if case not in cases:
            raise InputError(unknown("case", case, cases))
        if name not in (labels := [check.label for check in cases[case].checks]):
            raise InputError(labelled(case, unknown("check", name, labels)))
        return [Concession("regression", case, name)]
    if not (comparison or case):
        raise InputError("no comparison is stored here. Run promptward compare.")
    if not comparison:
        raise InputError("no comparison is stored here. Run promptward compare, or give --check.")
    others = listed([each.name for each in comparison.waivable], 8) or "nothing"
    problem = sentence(
        'the latest comparison flagged nothing to waive for "{name}".', name=name or case
    )
    raise InputError(sentence("{problem} It flagged: {others}.", problem=problem, others=others))
