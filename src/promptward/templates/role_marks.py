"""Marks that part one rendered text into messages. No value can hold one, so none starts a role."""

import os
import re

_EDGE = f"\ue002{os.urandom(8).hex()}\ue002"
_ROLES = {"model": "assistant", "human": "user", "developer": "system"}
# Prompty's "user:", "# user:" or "user[name=Ann]:", and "{{ turn.role }}:" in a loop.
ROLE_LINE = re.compile(
    r"^[ \t]*#?[ \t]*(system|user|assistant|developer|function|tool|\{\{[^{}\n]*role[^{}\n]*\}\})"
    r"(?:\[[^\]\n]*\])?[ \t]*:[ \t]*$",
    re.IGNORECASE | re.MULTILINE,
)


def role_mark(role: str) -> str:
    return f"{_EDGE}{role}{_EDGE}"


def with_role_marks(text: str) -> str:
    """A template with a mark in place of each line that names a role."""
    return ROLE_LINE.sub(lambda found: role_mark(found[1]), text)


def marked_messages(text: str, first_role: str) -> list[tuple[str, str]]:
    """Each role and what follows it."""
    pieces = [first_role, *text.split(_EDGE)]
    roles = [_ROLES.get(role.lower(), role.lower()) for role in pieces[::2]]
    return list(zip(roles, pieces[1::2], strict=True))
