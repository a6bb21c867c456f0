"""Having a model draft cases, one small request each, and dropping those that are no use."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from promptward.core.call import Ask, Draw, Request
from promptward.core.case import MODEL_WRITTEN, Case, Kind
from promptward.core.digest import digest
from promptward.core.errors import InputError, SampleError, Where
from promptward.core.explanation import Dropped
from promptward.core.model import Model
from promptward.core.sentence import message_of, sentence
from promptward.core.text import excerpt, fold, quote, split_thinking, squeezed
from promptward.engine.endpoints import settle
from promptward.engine.session import Session
from promptward.files.json_document import parse_json
from promptward.files.text import shown
from promptward.jobs.grow.methods import is_chinese
from promptward.jobs.mutate.lessons import CHINESE, ENGLISH, EXAMPLE_INPUTS
from promptward.jobs.mutate.mutants import Mutants
from promptward.jobs.mutate.rule_checks import Checks, checks_in, may_refuse, without_facts
from promptward.suite.cases import build_case
from promptward.suite.references import is_reference
from promptward.suite.unread import used_names
from promptward.templates.jinja import has_syntax
from promptward.wire.dify_plugins import translated_model

_ATTEMPTS = 2
_DRAFTS_A_REPLY = 4  # one is asked for
_DRAFT_TOKENS = 400
_REASONING_TOKENS = 6000
_LONGEST_QUOTED = 600

# A model's draft may name no check that runs code, reads a file or pays for a judge.
_CHECKS = ("contains", "contains_any", "not_contains", "max_chars", "min_chars", "refuses", "json")


class Brief(NamedTuple):
    """One case to draft."""

    rule: str  # or a sentence of a document
    kind: Kind
    context: str | None = None
    document: str = ""  # the file that `rule` comes from, if it is no rule of the prompt


class Draft(NamedTuple):
    brief: Brief
    row: dict[str, Any]  # as a case file holds it
    case: Case


class Drafter:
    """Drafts cases for the rules of `mutants`, and makes them ready to play on each side."""

    def __init__(
        self, session: Session, mutants: Mutants, path: Path, example: Case, per_rule: bool = False
    ) -> None:
        """`example` lends its variables, and its input if a file holds it.

        With `per_rule`, two rules may get the same case: it may guard only the second.
        """
        self._per_rule = per_rule
        self.dropped = Counter[Dropped]()
        self.errors: dict[str, str] = {}  # by rule
        self._session, self._mutants, self._where = session, mutants, Where(shown(path))
        self._defaults = defaults = session.job.suite.defaults()
        used = used_names(mutants.whole.prompts.get(""), set())
        self._vars = {
            name: value
            for name, value in example.vars.items()
            if defaults.vars.get(name) != value
            if squeezed(name) in used or not is_reference(name)  # that answers another question
        }
        self._real_input = excerpt(example.input, _LONGEST_QUOTED) if example.where.file else ""
        self._chinese = is_chinese(self._real_input or " ".join(mutants.rules.texts))
        self._seen = set(map(_essence, session.job.cases))

    def warnings(self) -> list[str]:
        """Return a warning for each different way in which a drafting call failed."""
        rules = {error: rule for rule, error in reversed(self.errors.items())}
        return [
            sentence("No cases were drafted for {rule}: {error}", rule=quote(rule), error=error)
            for error, rule in rules.items()
        ]

    async def write(self, briefs: Sequence[Brief]) -> list[Draft]:
        """The usable drafts, in the order of `briefs`. A brief that yields none is asked again."""
        drafts: dict[Brief, list[Draft]] = {brief: [] for brief in briefs}
        waiting = list(drafts)
        for attempt in range(_ATTEMPTS):
            asks = [(brief, attempt) for brief in waiting]
            replies = await self._session.each(lambda ask: self._ask(*ask), asks)
            answered = {b: r for b, r in zip(waiting, replies, strict=True) if r is not None}
            for brief, reply in answered.items():
                for written in _read(reply):
                    if isinstance(found := self._draft(brief, written), Draft):
                        drafts[brief].append(found)
                    else:
                        self.dropped[found] += 1
            waiting = [brief for brief in answered if not drafts[brief]]
        return [draft for found in drafts.values() for draft in found]

    async def _ask(self, brief: Brief, attempt: int) -> str | None:
        """Ask the model to draft one case, and return its reply; None if the call failed."""
        session, lesson = self._session, CHINESE if self._chinese else ENGLISH
        opening = self._mutants.rules.texts[0]  # which most often says what the assistant is
        assistant, rule = (excerpt(text, _LONGEST_QUOTED) for text in (opening, brief.rule))
        if attempt:  # a weak model repeats the fact that it should ask for
            assistant, rule = (without_facts(text, brief.rule) for text in (assistant, rule))
        needs_checks = not checks_in(brief.rule).expect
        messages = lesson.messages(brief.kind, needs_checks, (assistant, self._real_input, rule))
        role = "judge" if "judge" in session.models else "model"
        try:
            model = session.models.get("judge") or _for_drafting(self._model_under_test())
            ask = Ask(model, Request(messages, [], model.parameters()), Draw(attempt), role)
            return (await session.complete(ask)).reply.text
        except (SampleError, InputError) as error:
            self.errors[brief.rule] = message_of(error)
            return None

    def _model_under_test(self) -> Model:
        if prompt := self._mutants.whole.prompts.get(""):
            return translated_model(prompt)
        job = self._session.job
        stated = job.model.over(job.suite.settings.model)
        return settle([stated], "model", job, self._session.warnings)[0]

    def _draft(self, brief: Brief, written: object) -> Draft | Dropped:
        """A case of what the model wrote, or the reason why there is none."""
        if not (isinstance(written, dict) and isinstance(text := written.get("input"), str)):
            return "unreadable"
        if not (text := text.strip()) or "___" in text or squeezed(text) in _copies(brief):
            return "copied"
        proposed = written.get("expect")
        expect = _vetted(proposed, brief.rule, text) if proposed else _unprompted(brief.rule, text)
        if self._chinese and not is_chinese(text) and "language" not in expect:
            return "other_language"
        if not expect and "judge" in self._session.models and not has_syntax(brief.rule):
            expect = {"judge": f"The answer keeps to this: {brief.rule}"}
        if not expect:
            return "no_check"
        row = {
            "id": f"draft-{digest(brief.rule, text, expect)[:8]}",
            "description": f"{brief.document}: {brief.rule}" if brief.document else brief.rule,
            "kind": brief.kind,
            "tags": [MODEL_WRITTEN],
            "input": text,
            "context": brief.context,
            "vars": self._vars,
            "expect": expect,
        }
        try:
            return self._loaded(brief, {key: value for key, value in row.items() if value})
        except InputError:
            return "unreadable"

    def _loaded(self, brief: Brief, row: dict[str, Any]) -> Draft | Dropped:
        encoded = json.dumps(row)
        case = build_case(parse_json(encoded, self._where), self._defaults, self._defaults.setup)
        essence = _essence(case)
        mark = essence + brief.rule if self._per_rule else essence
        if essence in self._seen or mark in self._seen or case.id in self._mutants.cases:
            return "duplicate"
        self._mutants.add(case, brief.rule)
        self._seen.add(mark)
        return Draft(brief, json.loads(encoded), case)


def _for_drafting(model: Model) -> Model:
    """Return `model` without the stop words, format and low token limit of the prompt."""
    return structs.replace(
        model,
        stop=None,
        response_format=None,
        max_tokens=model.max_tokens and max(model.max_tokens, _DRAFT_TOKENS),
        max_completion_tokens=model.max_completion_tokens and _REASONING_TOKENS,
    )


def _read(reply: str) -> list[object]:
    """The cases in a reply's first JSON value, whatever stands around it."""
    text = split_thinking(reply)[0]
    start = re.search(r"\[\s*\{|\{", text)
    try:
        found = json.JSONDecoder().raw_decode(text, start.start() if start else 0)[0]
        json.dumps(found, ensure_ascii=False).encode()  # half an emoji cannot be saved
    except (ValueError, RecursionError):
        return [None]
    return found[:_DRAFTS_A_REPLY] if found and isinstance(found, list) else [found]


def _copies(brief: Brief) -> set[str]:
    return set(map(squeezed, [brief.rule, *EXAMPLE_INPUTS]))


def _essence(case: Case) -> str:
    """Return a key that ignores a case's letter case, spacing and punctuation."""
    checks = [(check.name, check.options) for check in case.checks]
    return digest(squeezed(case.input), case.context, checks)


def _vetted(expect: object, rule: str, asked: str) -> Checks:
    """A model's checks, or none if one is not allowed, or any answer or an echo would pass it."""
    if not isinstance(expect, dict) or not set(expect) <= set(_CHECKS):
        return {}
    if "refuses" in expect and not may_refuse(rule):  # a weak model asks for one at random
        return {}
    for name, value in expect.items():
        if not value or isinstance(value, dict) or has_syntax(str(value)):
            return {}
        texts = value if isinstance(value, list) else [value]
        if name.startswith("contains") and any(fold(str(text)) in fold(asked) for text in texts):
            return {}
    return expect


def _unprompted(rule: str, asked: str) -> Checks:
    """The rule's own checks, or none if the input gives away the fact that they look for."""
    asked = fold(asked)
    return checks_in(rule).expect if without_facts(asked, rule) == asked else {}
