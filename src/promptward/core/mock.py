"""Scripted replies for mock mode."""

from typing import Any, ClassVar

from msgspec import Struct


class MockCall(Struct, frozen=True, omit_defaults=True):
    """A tool call in a scripted reply."""

    shorthand: ClassVar[str] = "name"

    name: str
    args: dict[str, Any] = {}


class Mock(Struct, frozen=True, omit_defaults=True):
    """A reply, and the requests that get it. With several replies, samples take them in turn."""

    shorthand: ClassVar[str] = "reply"

    reply: list[str] = []
    when: str = ""  # text in the last message
    system: str = ""  # text in the system message
    tools: list[MockCall] = []  # calls to make; after a tool's result, only if `after` names it
    after: str = ""  # the tool whose result was just given
