"""Cases that a model drafts for unguarded rules. Only those proven to guard are kept."""

import json
from pathlib import Path
from typing import Any

import yaml
from msgspec import structs

from promptward.core.call import Ask, Draw, Request
from promptward.core.case import Case
from promptward.core.digest import digest
from promptward.core.errors import InputError, SampleError, Where
from promptward.core.explanation import Coverage
from promptward.core.message import system_message, user_message
from promptward.core.model import Model
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.engine.endpoints import settle
from promptward.engine.rounds import side_by_side
from promptward.engine.session import Session
from promptward.files.json_document import parse_json
from promptward.files.text import shown
from promptward.files.writing import write_whole
from promptward.gate.guards import prove_each
from promptward.jobs.mutate.mutants import Mutants
from promptward.suite.cases import build_case
from promptward.templates.jinja import has_syntax

_DRAFTS_A_RULE = 4
_DRAFT_TOKENS = 1500

# A model's draft may name no check that runs code, reads a file or pays for a judge.
_CHECKS = ("contains", "contains_any", "not_contains", "max_chars", "min_chars", "refuses", "json")

_INSTRUCTIONS = f"""\
You write test cases for an assistant. Given its prompt and one rule of it, write \
{_DRAFTS_A_RULE} different cases that pass while the assistant has the rule, and fail once the \
rule is deleted. Write them in the language of the example.

Reply with a JSON array only. Each case is like
{{"input": "the user's message", "context": "optional reference text", \
"expect": {{"contains": ["text"]}}}}
Checks under "expect": contains, contains_any and not_contains take a list of short texts; \
max_chars and min_chars take a number; refuses and json take true."""

_HEADER = (
    "# Drafted by a model. Each case passed with its rule and failed without it.\n"
    "# Read them before you add this file to the suite's cases.\n"
)

Draft = tuple[dict[str, Any], Case]


async def draft(session: Session, mutants: Mutants, coverage: Coverage, path: Path) -> Coverage:
    """Write the proven drafts to `path`, if there are any."""
    numbers = [n for n, rule in enumerate(coverage.rules) if rule.status == "unguarded"]
    replies = await session.each(lambda n: _ask(session, mutants, coverage, n), numbers)
    drafts = [
        {case.id: row for row, case in _usable(session, mutants, n, reply, path)}
        for n, reply in zip(numbers, replies, strict=True)
    ]
    searches = [
        prove_each(mutants.subjects(n, list(rows)), session.job.policy)
        for n, rows in zip(numbers, drafts, strict=True)
    ]
    proven = await side_by_side(session, searches, lambda k, want: mutants.take(numbers[k], want))
    rules, kept = list(coverage.rules), []
    for number, rows, cases in zip(numbers, drafts, proven, strict=True):
        rules[number] = structs.replace(rules[number], drafted=cases)
        kept += [rows[case] for case in cases]
    if kept:
        text = _HEADER + yaml.safe_dump(kept, allow_unicode=True, sort_keys=False)
        write_whole(path, text.encode())
    elif numbers and not any(drafts):
        coverage.warnings.append("The model drafted no usable case. Set a stronger one as judge.")
    elif numbers:
        usable = sum(map(len, drafts))
        coverage.warnings.append(
            sentence(
                "The model drafted {count} usable case{s}, and none was proven to guard.",
                count=usable,
            )
        )
    return structs.replace(coverage, rules=rules, drafts=shown(path) if kept else "")


async def _ask(session: Session, mutants: Mutants, coverage: Coverage, number: int) -> str:
    prompt, rule = mutants.whole.prompts.get(""), mutants.rules.texts[number]
    example = next(iter(mutants.cases.values()))
    if prompt:
        texts = [prompt.system.text, *(template.text for template in prompt.includes.values())]
    else:
        texts = ["".join(span.text for span in passage.spans) for passage in coverage.passages]
    facts = {"prompt": "\n".join(texts), "rule": rule, "example input": example.input}
    role = "judge" if "judge" in session.models else "model"
    own = prompt.model if prompt else session.job.model.over(session.job.suite.settings.model)
    messages = [
        system_message(_INSTRUCTIONS),
        user_message(json.dumps(facts, ensure_ascii=False, indent=1)),
    ]
    try:
        model = session.models.get("judge") or _for_drafting(
            own if prompt else _settled(session, own)
        )
        ask = Ask(model, Request(messages, [], model.parameters()), Draw(), role)
        return (await session.complete(ask)).reply.text
    except (SampleError, InputError) as error:
        coverage.warnings.append(
            sentence("No cases were drafted for {rule}: {error}", rule=quote(rule), error=error)
        )
        return ""


def _settled(session: Session, model: Model) -> Model:
    return settle([model], "model", session.job, session.warnings)[0]


def _for_drafting(model: Model) -> Model:
    """Without the settings that shape the prompt's own answers."""
    return structs.replace(
        model,
        stop=None,
        response_format=None,
        max_tokens=model.max_tokens and _DRAFT_TOKENS,
        max_completion_tokens=model.max_completion_tokens and 4 * _DRAFT_TOKENS,
    )


def _usable(session: Session, mutants: Mutants, number: int, reply: str, path: Path) -> list[Draft]:
    """The drafts that load as cases, made ready to play."""
    defaults, rule = session.job.suite.defaults(), mutants.rules.texts[number]
    example = next(iter(mutants.cases.values()))
    variables = {k: v for k, v in example.vars.items() if defaults.vars.get(k) != v}
    found: list[Draft] = []
    for written in _listed(reply)[:_DRAFTS_A_RULE]:
        row = {"id": f"draft-{digest(rule, written)[:8]}", "description": f"Guards: {rule}"}
        row |= written | ({"vars": json.loads(json.dumps(variables))} if variables else {})
        try:
            document = parse_json(json.dumps(row), Where(shown(path)))
            case = build_case(document, defaults, defaults.setup)
            for side in (mutants.whole, mutants.sides[number]):
                side.prepare(case)
        except InputError:
            continue
        mutants.cases[case.id] = case
        found.append((row, case))
    return found


def _listed(reply: str) -> list[dict[str, Any]]:
    """The reply's cases, cut down to what a draft may say."""
    try:
        rows = json.loads(reply[reply.find("[") : reply.rfind("]") + 1])
    except (ValueError, RecursionError):
        return []
    return [
        {key: row[key] for key in ("input", "context", "expect") if row.get(key)}
        for row in rows
        if isinstance(row, dict) and isinstance(expect := row.get("expect"), dict) and expect
        if set(expect) <= set(_CHECKS) and not any(has_syntax(str(v)) for v in expect.values())
    ]
