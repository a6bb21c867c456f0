"""Drafting cases from production logs."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Unpack

import msgspec
from msgspec import Meta, Struct, structs

from promptward.core.case import Case
from promptward.core.errors import InputError, Where
from promptward.core.options import LogOptions
from promptward.core.sentence import sentence
from promptward.core.text import counted
from promptward.core.traffic import Exchange
from promptward.engine.options import File, case_patterns, checked, open_suite, path_of, validated
from promptward.files.text import read_text, shown
from promptward.files.writing import write_whole
from promptward.files.yaml_document import parse_yaml
from promptward.files.yaml_writing import dump_yaml
from promptward.suite.cases import build_case
from promptward.suite.loading import Suite
from promptward.traffic.cases import drafted_row
from promptward.traffic.choosing import choose
from promptward.traffic.opening import Seed, cases_if_any, masker_for, open_log

_HEADING = """\
# Drafted by `promptward import`, which only adds to this file. Nobody has reviewed these checks.
# For each case: put what must hold under `expect`, then delete `review` and the tag `unreviewed`.
"""


class Imported(Struct, frozen=True):
    """The cases that `import_log` added, and what it has to say about the log."""

    path: Path
    cases: list[Case]  # those that were added
    requests: int
    uncovered: float  # the share of them that resembled no case
    summary: list[str]
    warnings: list[str]
    exit_code: int = 0


def import_log(
    log: File | Sequence[File],
    out: File | None = None,
    *,
    limit: int = 50,
    seed: int = 0,
    suite: File | None = None,
    prompt_name: str | None = None,
    cases: File | Sequence[File] | None = None,
    json: File | None = None,
    **reading: Unpack[LogOptions],
) -> Imported:
    """Add up to `limit` cases from production logs to `out`, a YAML case file. Calls no model.

    Personal data is masked: names and addresses only with `mask_names`. `json` names a file for
    the counts and every omitted line's number.
    """
    reading = validated(reading, LogOptions)
    limit = checked(limit, Annotated[int, Meta(ge=0, le=10_000)], "limit")
    opened = open_suite(suite).named(prompt_name)
    settings = opened.settings
    prompt = opened.prompt() if settings.prompt or settings.prompts else None
    existing = cases_if_any(opened, cases)
    folder = Path(existing[0].where.file).parent if existing else opened.folder
    path = folder / "imported.yaml" if out is None else path_of(out)
    before = _text_so_far(path)
    traffic, masker = open_log(log, reading, opened, prompt), masker_for(opened, prompt, reading)
    existing += _loaded(before, path, opened)
    choice = choose(traffic, existing, limit, checked(seed, Seed, "seed"))
    chosen = [(masker.exchange(c.exchange), c.seen) for c in choice.candidates[:limit]]
    rows = {(row := drafted_row(*entry))["id"]: row for entry in chosen}
    taken = {case.id for case in existing}
    text = "".join("\n" + dump_yaml([row]) for key, row in rows.items() if key not in taken)
    added = _loaded(text, path, opened)
    warnings = traffic.omissions.sentences()
    if added:
        write_whole(path, (before + text).encode())
        if not _is_in_suite(path, opened, case_patterns(cases)):
            warnings.append(
                sentence('To run them, add {path} to "cases" or --cases.', path=shown(path))
            )
    counts = {
        "requests": traffic.requests,
        "weighed": choice.weighed,
        "known": choice.known,
        "duplicates": choice.weighed - choice.known - len(choice.candidates),
        "new": len(choice.candidates),
        "added": len(added),
        "masked": masker.count,
    }
    if json is not None:
        facts = {"uncovered": choice.uncovered, "omitted": traffic.omissions.listing()}
        facts["names_masked"] = not masker.caveats()
        write_whole(path_of(json), msgspec.json.encode({"format": 1} | counts | facts))
    about = sentence("about ") if choice.estimated else ""
    summary = [
        sentence(
            "Read {requests}; {about}{uncovered:.0%} resemble no existing case.",
            requests=counted(traffic.requests, "request"),
            about=about,
            uncovered=choice.uncovered,
        ),
        *_summary(counts, [exchange for exchange, _ in chosen], path),
        *(masker.caveats() if added else []),
    ]
    return Imported(path, added, traffic.requests, choice.uncovered, summary, warnings)


def _summary(counts: dict[str, int], chosen: list[Exchange], path: Path) -> list[str]:
    weighed = sentence(
        "{known:,} already in the suite, {duplicates:,} duplicated, {new:,} new.", **counts
    )
    if counts["weighed"] != counts["requests"]:
        weighed = sentence("Of {weighed:,} sampled: ", **counts) + weighed
    if not counts["added"]:
        return [weighed, sentence("Nothing was added.")]
    troubles = Counter(exchange.trouble for exchange in chosen)
    return [
        weighed,
        sentence(
            "Added {cases} to {path}: {failures}, {fallbacks}, {others}. Masked {values}.",
            cases=counted(counts["added"], "unreviewed case"),
            path=shown(path),
            failures=counted(troubles["failure"], "failure"),
            fallbacks=counted(troubles["fallback"], "fallback"),
            others=counted(troubles[""], "other"),
            values=counted(counts["masked"], "value"),
        ),
    ]


def _text_so_far(path: Path) -> str:
    """Return the text of the file to add to. Refuses one that import did not make."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError("imported cases are written as YAML: end the name in .yaml.")
    if not path.exists():
        return _HEADING
    text = read_text(path).rstrip("\n") + "\n"
    if not text.startswith(_HEADING.partition(",")[0]):
        problem = sentence("import adds only to files that it made. Name another with --out.")
        raise InputError(problem, Where(shown(path)))
    return text


def _loaded(text: str, path: Path, suite: Suite) -> list[Case]:
    """Return the cases in `text` as a run would load them, to prove that they load."""
    defaults = suite.defaults()
    setup = structs.replace(defaults.setup, folder=path.parent)
    return [
        build_case(row, defaults, setup) for row in parse_yaml(text, Where(shown(path), 1)) or []
    ]


def _is_in_suite(path: Path, suite: Suite, patterns: list[str]) -> bool:
    if not (patterns or suite.settings.cases or suite.settings.prompts):
        return False
    return path.resolve() in [file.resolve() for file in suite.case_files(patterns)]
