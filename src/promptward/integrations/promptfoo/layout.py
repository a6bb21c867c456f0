"""A prompt as a prompt file, and what each of its cases must hold to send the same messages.

The template is kept wherever it gives what promptfoo would send, which is tried for every case.
What Jinja prints differently is worked out here, and goes into the case as a variable.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from promptward.core.errors import InputError, Where
from promptward.core.message import Message, assistant_message, message_text, user_message
from promptward.core.prompt import Prompt, Template
from promptward.core.sentence import sentence
from promptward.integrations.promptfoo import nunjucks
from promptward.integrations.promptfoo.ledger import Unconvertible
from promptward.integrations.promptfoo.prompts import message_templates, messages, rendered_values
from promptward.integrations.promptfoo.tests import Test
from promptward.integrations.promptfoo.values import escaped, printed, slug, whole
from promptward.templates.jinja import render_text
from promptward.templates.request import Renderer

_INPUT_NAMES = ("input", "question", "query", "message", "user_input", "prompt", "text", "body")
_EARLIER_ANSWER = "\ue000an earlier answer\ue000"
_PLAIN_TAG = re.compile(r"\{\{-?\s*\w+\s*-?\}\}")

CaseKeys = dict[str, Any]  # the keys by which a case says what is sent


class Payload(NamedTuple):
    """What promptfoo sends for one test."""

    variables: dict[str, Any]
    messages: list[Message]

    @property
    def system(self) -> str:
        first = self.messages[0]
        return message_text(first).strip() if first["role"] == "system" else ""

    @property
    def between(self) -> list[Message]:
        return self.messages[1:-1] if self.messages[0]["role"] == "system" else self.messages[:-1]

    @property
    def user(self) -> str:
        return message_text(self.messages[-1])


@dataclass(frozen=True)
class Layout:
    """A prompt file's two templates, and what each case says, or why it cannot be converted."""

    system: str
    user: str  # "" to send the input as it is
    cases: list[CaseKeys | Unconvertible]
    templated: bool = True  # false if the cases hold their messages ready made


def input_name(texts: list[str], tests: list[Test]) -> str:
    """The variable that becomes `input`: of those that the prompts print, the likeliest."""
    asked = set[str]().union(*(_names_in_prompt(text, first=-1) for text in texts))
    values: dict[str, set[str]] = {}  # each such variable's distinct texts
    for test in tests:
        for name in asked - {"context"}:
            if isinstance(test.vars.get(name), str):
                values.setdefault(name, set()).add(test.vars[name])

    def rank(name: str) -> tuple[bool, bool, int, str]:
        return name == "input", name in _INPUT_NAMES, sum(map(len, values[name])), name

    return max(values, key=rank, default="input")


def never_given(text: str, tests: list[Test]) -> list[str]:
    """The variables that a prompt names and no test has, such as a misspelt column."""
    given = {"env", "range", "_conversation"}.union(*(test.vars for test in tests))
    return sorted(_names_in_prompt(text) - given)


def _names_in_prompt(text: str, first: int = 0) -> set[str]:
    """The variables that a prompt's messages name, from the message numbered `first`."""
    named: set[str] = set()
    with suppress(Unconvertible):
        for template in (message_templates(text) or [])[first:]:
            named |= nunjucks.names_in(message_text(template))
    return named


def lay_out(text: str, tests: list[Test], main: str, reserved: Callable[[str], bool]) -> Layout:
    """The layout that sends what promptfoo would: as templates if it can, else ready made."""
    talks: dict[str, list[dict[str, Any]]] = {}
    sent = [_sent(text, test, talks) for test in tests]
    good = [each for each in sent if isinstance(each, Payload)]
    with suppress(Unconvertible, InputError):
        templates = message_templates(text)
        if templates and "_conversation" not in text:
            return _templated(templates, sent, main, reserved)
    systems = {each.system for each in good}
    cases = [_ready_made(each, len(systems) > 1) for each in sent]
    system = "{{ system }}" if len(systems) > 1 else escaped("".join(systems))
    return Layout(system, "", cases, templated=not good)


def _sent(text: str, test: Test, talks: dict[str, list[dict[str, Any]]]) -> Payload | Unconvertible:
    """What promptfoo sends for a test, or why that is unknown. Adds a turn to its conversation."""
    before, after = (printed(test.options.get(key)) for key in ("prefix", "suffix"))
    text, variables = before + text + after, test.vars
    talk = talks.setdefault(printed(test.metadata.get("conversationId")), [])
    if remembers := "_conversation" in text:
        variables = variables | {"_conversation": list(talk)}
    try:
        said = messages(text, variables)
        values = rendered_values(text, test.vars)
    except Unconvertible as error:
        return error
    if remembers:
        talk.append({"prompt": said, "input": message_text(said[-1]), "output": _EARLIER_ANSWER})
    affixes = {"prefix": before, "suffix": after}
    affixes = {f"_{key}": nunjucks.render(value, values) for key, value in affixes.items() if value}
    return Payload(values | affixes, said)


def _ready_made(sent: Payload | Unconvertible, own_system: bool) -> CaseKeys | Unconvertible:
    """A case that holds its messages themselves, as `input` and `history` or as `turns`."""
    if isinstance(sent, Unconvertible):
        return sent
    said: CaseKeys = {"vars": {"system": sent.system}} if own_system else {}
    between = sent.between
    if not any(_EARLIER_ANSWER in message_text(message) for message in sent.messages):
        return {"input": sent.user} | said | _history(between)
    turns = [message_text(message) for message in between[::2]]
    answer = assistant_message(_EARLIER_ANSWER)
    played = [message for turn in turns for message in (user_message(turn), answer)]
    if between != played or _EARLIER_ANSWER in "".join([sent.system, sent.user, *turns]):
        return Unconvertible(
            sentence('it uses "_conversation" for more than repeating the earlier turns')
        )
    return {"turns": [*turns, sent.user]} | said


def _history(between: list[Message]) -> CaseKeys:
    return {"history": [{m["role"]: message_text(m)} for m in between]} if between else {}


def _templated(
    templates: list[Message],
    sent: list[Payload | Unconvertible],
    main: str,
    reserved: Callable[[str], bool],
) -> Layout:
    """The layout that keeps the templates. Raises Unconvertible if any case would differ."""
    good = [each for each in sent if isinstance(each, Payload)]
    system = message_text(templates[0]) if templates[0]["role"] == "system" else ""
    user = message_text(templates[-1])
    if any("_prefix" in each.variables for each in good):
        user = "{{ _prefix }}" + user
    if any("_suffix" in each.variables for each in good):
        user += "{{ _suffix }}"
    worked_out: dict[str, str] = {}
    system, user = (_hoisted(part, good, worked_out) for part in (system, user))
    used = nunjucks.names_in(system) | nunjucks.names_in(user)

    def new_name(name: str) -> str:
        if name == main or (name == "context" and name in used):
            return "input" if name == main else name
        return f"{name}_var" if reserved(name) else name

    def renamed(code: str) -> str:
        word = r"(?<![\w.])\w+"
        return re.sub(word, lambda m: new_name(m[0]) if m[0] in used else m[0], code)

    system, user = (nunjucks.in_tags(nunjucks.as_jinja(part), renamed) for part in (system, user))
    user = "" if re.fullmatch(r"\{\{\s*input\s*\}\}", user) else whole(user)
    renderer = Renderer(Prompt(Template(system), Template(user) if user else None))

    def case(each: Payload) -> CaseKeys:
        values = each.variables | {n: "" for n in sorted(used) if each.variables.get(n) is None}
        values |= {name: nunjucks.render(tag, each.variables) for tag, name in worked_out.items()}
        values = {new_name(name): value for name, value in values.items()}
        said: CaseKeys = {"input": printed(values.pop("input", ""))}
        if "context" in values:
            said["context"] = printed(values.pop("context"))
        *found, asked = renderer.request(values | said).messages
        if "".join(map(message_text, found)) != each.system or message_text(asked) != each.user:
            raise Unconvertible
        return said | ({"vars": values} if values else {}) | _history(each.between)

    return Layout(
        system, user, [case(each) if isinstance(each, Payload) else each for each in sent]
    )


def _hoisted(template: str, sent: list[Payload], worked_out: dict[str, str]) -> str:
    """`template` with a variable in place of each expression that Jinja prints differently."""

    def hoist(found: re.Match[str]) -> str:
        tag = found[0]
        if not tag.startswith("{{") or all(_prints_alike(tag, each.variables) for each in sent):
            return tag
        name = f"{slug(tag).replace('-', '_')}_text".lstrip("_0123456789")
        return f"{{{{ {worked_out.setdefault(tag, name)} }}}}"

    # Inside a loop, an expression has no one value.
    if re.search(r"\{%-?\s*(for|set)\b", template):
        return template
    return nunjucks.TAG.sub(hoist, template)


def _prints_alike(tag: str, variables: dict[str, Any]) -> bool:
    values = {n: "" if variables.get(n) is None else variables[n] for n in nunjucks.names_in(tag)}
    if _PLAIN_TAG.fullmatch(tag) and all(isinstance(value, str) for value in values.values()):
        return True
    try:
        ours = render_text(nunjucks.as_jinja(tag), values, Where())
    except InputError:
        return False
    return ours == nunjucks.render(tag, variables)
