"""What goes wrong when Spring AI renders a prompt for some cases."""

from collections.abc import Iterator, Sequence

from promptward.core.case import Case
from promptward.core.inspection import Remark
from promptward.core.prompt import Syntax, Template
from promptward.core.sentence import joined, remarked, sentence
from promptward.core.text import counted, listed
from promptward.integrations.spring.prompts import Found
from promptward.templates.spring_ai import SpringTemplate
from promptward.templates.string_template.syntax import FUNCTIONS, Unsupported
from promptward.templates.string_template.tokens import Token

Problems = Iterator[tuple[bool, Remark]]  # True for a finding, False for a warning


def template_problems(found: Found, key: str, syntax: Syntax, cases: Sequence[Case]) -> Problems:
    template = SpringTemplate(Template(found.text, found.where, syntax))
    if syntax == "literal":
        return

    def remark(code: str, message: str, token: Token) -> Remark:
        where = template.where(token) if found.is_file else found.where
        return Remark(code, message, where, key)

    rendered = bool(template.plain_tags or (template.variables and not cases)) or any(
        template.is_rendered(case.variables()) for case in cases
    )
    if invalid := template.invalid:
        certain = rendered and not isinstance(invalid, Unsupported)
        yield certain, remark("broken-template", template.refusal(invalid).message, invalid.token)
    else:
        for token, loss in _losses(template.tokens):
            message = sentence(
                "given a parameter, {token} {loss}", token=template.excerpt(token), loss=loss
            )
            yield rendered, remark("vanishing-text", message, token)
        for token in _demanded_by_mistake(template):
            message = sentence(
                'Spring AI\'s validation takes "{text}" for a variable, and throws '
                "unless it is given or ValidationMode is WARN or NONE.",
                text=token.text,
            )
            yield False, remark("strict-validation", message, token)
    for name, use in template.uses.items() if rendered else []:
        if lacking := [case for case in cases if name not in case.variables()]:
            yield True, remark("unfilled-variable", _unfilled(name, lacking, template), use)


def _unfilled(name: str, cases: list[Case], template: SpringTemplate) -> str:
    effect = sentence("it is silently empty") if name in FUNCTIONS else sentence("Spring AI throws")
    rendered = [template.is_rendered(case.variables()) for case in cases]
    effects = {effect if each else sentence("the model reads its name") for each in rendered}
    who = remarked(counted(len(cases), "case"), listed([case.id for case in cases]))
    return sentence(
        'the variable "{name}" is unfilled in {who}, so {effects}.',
        name=name,
        who=who,
        effects=joined(" or ", sorted(effects)),
    )


def _losses(tokens: list[Token]) -> Iterator[tuple[Token, str]]:
    """Yield each tag that parses but swallows text, with what is lost."""
    line = -1
    for at, token in enumerate(tokens):
        if token.kind != "open" or token.line == line:
            continue
        first, *rest = tokens[at + 1 : at + 3]
        # {"{"} is a way to write a brace.
        quoted = first.kind == "string" and (rest[0].kind != "close" or first.text.strip("{}<> \n"))
        if first.kind == "{":
            loss = sentence(
                "loses its braces, and nothing is filled in. A variable takes single braces."
            )
        elif quoted:
            loss = sentence(
                "is taken for an expression, and the JSON vanishes. Escape each {{ as \\{{."
            )
        elif "dropped" in (first.kind, rest[0].kind):
            loss = sentence("loses the characters that a variable's name cannot have.")
        else:
            continue
        line = token.line
        yield token, loss


def _demanded_by_mistake(template: SpringTemplate) -> list[Token]:
    """Return the options and loop variables that Spring AI's validation takes for variables."""
    found: dict[str, Token] = {}
    tokens, in_loop_head = template.tokens, False
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.kind == "close":
            in_loop_head = False
        elif token.kind == "name" and before.kind == "open" and after.kind == ":":
            in_loop_head = True
        elif token.kind == "name" and not (in_loop_head or before.kind == "." or after.kind == "("):
            found.setdefault(token.text, token)
    return [token for name, token in found.items() if name not in {*template.uses, *FUNCTIONS}]
