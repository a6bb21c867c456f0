"""What a suite's `volatile` patterns may not hide."""

from collections.abc import Iterable, Iterator, Sequence

import msgspec

from promptward.checks.pattern import validate
from promptward.core.call import Request
from promptward.core.case import Case
from promptward.core.errors import InputError, Where
from promptward.core.prompt import Prompt
from promptward.core.sentence import message_of, sentence
from promptward.core.text import quote
from promptward.core.volatile import compiled, masked
from promptward.templates.parts import parts


def validate_patterns(patterns: Sequence[str], where: Where) -> None:
    """Raise InputError for a pattern that is invalid, or that matches where there is no text."""
    try:
        validate(list(patterns))
    except ValueError as error:
        raise InputError(message_of(error), where) from None
    for pattern in patterns:
        if compiled((pattern,)).match(""):
            problem = sentence("the pattern {pattern} matches empty text.", pattern=quote(pattern))
            raise InputError(problem, where)


def reject_merged_cases(cases: Iterable[Case], patterns: Sequence[str], where: Where) -> None:
    """Raise InputError if two cases differ only in volatile text: they would share one reply."""
    seen: dict[bytes, Case] = {}
    for case in cases:
        given = [case.prompt, case.input, case.context, case.vars, case.talk()]
        asked = Request([], [], {"case": msgspec.to_builtins(given)})
        steady = msgspec.json.encode([masked(asked, patterns), case.fault], order="sorted")
        first = seen.setdefault(steady, case)
        if first.stimulus() != case.stimulus():
            problem = sentence(
                'the cases "{one}" and "{other}" differ only in volatile text, so they would '
                "share one reply. Put the words around it in the pattern, as in 'Today is \\S+'.",
                one=first.id,
                other=case.id,
            )
            raise InputError(problem, where)


def hidden_in_prompts(prompts: Iterable[Prompt], patterns: Sequence[str]) -> Iterator[str]:
    """A warning for each prompt whose own words are taken for volatile."""
    for prompt in prompts:
        text = "\n".join(template.text for template in parts(prompt).values())
        written = Request([], [], {"text": text})
        if masked(written, patterns) != written:
            yield sentence(
                'A "volatile" pattern matches text in {file}. An edit to that text is not tested.',
                file=prompt.system.where.file,
            )
