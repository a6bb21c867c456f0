"""Profile expressions, such as `prod & !eu`."""

import re
from collections.abc import Collection

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence
from promptward.core.text import quote

MAX_TOKENS = 200

_NAME = r"[^\s()&|!]+"


def names_in(expression: str) -> list[str]:
    return re.findall(_NAME, expression)


def matches(expression: str, active: Collection[str], where: Where) -> bool:
    tokens = re.findall(rf"[()&|!]|{_NAME}", expression)[::-1]
    malformed = InputError(
        sentence(
            "{expression} is not a profile expression. Mixing & and | needs parentheses.",
            expression=quote(expression),
        ),
        where,
    )

    def operand() -> bool:
        token = tokens.pop() if tokens else ")"
        if token in "&|)":
            raise malformed
        if token == "(":
            return joined(")")
        return not operand() if token == "!" else token in active

    def joined(closing: str) -> bool:
        values, operators = [operand()], set()
        while tokens and tokens[-1] in "&|":
            operators.add(tokens.pop())
            values.append(operand())
        if len(operators) > 1 or (tokens.pop() if tokens else "") != closing:
            raise malformed
        return all(values) if "&" in operators else any(values)

    if len(tokens) > MAX_TOKENS:
        raise malformed
    return joined("")
