"""The interface that each kind of application implements, and reading an application's answer."""

from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from promptward.core.application import CRASH, Signals
from promptward.core.call import Caller, Mode, ToolCall
from promptward.core.case import Case
from promptward.core.errors import Where, nearest
from promptward.core.message import Message
from promptward.core.model import Model, Positive
from promptward.core.sentence import sentence
from promptward.sandbox.endpoint import Sandbox
from promptward.sandbox.visit import Visit
from promptward.targets.checkout import Checkout
from promptward.transport.http import Http


@dataclass(frozen=True)
class Harness:
    """What a job lends to an application."""

    folder: Path  # of the suite file
    where: Where
    mode: Mode
    http: Http
    resources: AsyncExitStack  # closed when the job ends
    environment: dict[str, str]  # names the model that the job asks for
    sandbox: Callable[[int], Awaitable[Sandbox]]  # the one on this port; 0 for any
    expand: Callable[[str], str | None]  # fills ${NAME}; None if one has no value
    settle: Callable[[Model, str], Model]  # completes a role's endpoint, as a replay needs
    set_up: Callable[[], Visit]  # serves the calls that a process makes before any case
    checkout: Checkout | None = None  # where the application is a git revision's


@dataclass(frozen=True)
class Question:
    """One turn, as an application is asked it."""

    case: Case  # with this turn's input and context
    history: list[Message]
    session: str  # the same for every turn of a conversation
    state: dict[str, Any]  # kept from turn to turn
    caller: Caller
    visit: Visit

    def fields(self, with_context: bool) -> dict[str, Any]:
        """What an application may be given. Unless it takes the context, the input holds it."""
        text, context = self.case.input + self.visit.nonce, self.case.context or ""
        return {
            "input": f"{context}\n\n{text}" if context and not with_context else text,
            "context": context,
            "vars": self.case.vars,
            "history": self.history,
            "session": self.session,
        } | ({"images": self.case.images} if self.case.images else {})


class Answer(Struct, frozen=True):
    output: str
    signals: Signals = Signals()
    tool_calls: list[ToolCall] | None = None  # None: those that the model asked for
    latency: float | None = None  # None: the time that answering took


class CrashError(Exception):
    """The application gave no answer, by its own fault: the case fails."""

    def __init__(self, reason: str, name: str = CRASH) -> None:
        super().__init__(reason)
        self.name = name


class Connection:
    """An application made ready for one job."""

    sandboxed = True  # whether its model calls pass through the sandbox
    address = ""  # equal for two connections to one running service

    def prepare(self, case: Case) -> None:
        """Raise InputError if `case` cannot be played."""

    async def start(self) -> None:
        """Runs once, before any application is asked anything. May raise InputError."""

    async def ask(self, question: Question) -> Answer:
        """Raise CrashError for the application's own failure, SampleError for any other."""
        raise NotImplementedError

    def leave(self, state: dict[str, Any]) -> None:
        """The conversation that had this state is over."""


class Application(Struct, frozen=True, kw_only=True):
    """A kind of `target`. Its options are its fields; `shorthand` names the one a value fills."""

    timeout: Positive = 60.0
    nonce: bool = False
    calls_model: bool = True

    def connect(self, harness: Harness) -> Connection:
        raise NotImplementedError


class _ToolUse(Struct):
    name: str
    args: Any = {}


class _Told(Struct):
    output: Any
    tool_calls: list[_ToolUse] | None = None


# Applications have keys of their own that resemble "context", so none is taken for a slip of it.
_KEYS = {*_Told.__struct_fields__, *Signals.__struct_fields__} - {"context"}
_FLAGS = {"fallback", "by_rule"}


def read_answer(told: Any) -> Answer:
    """An application's answer: text, or a mapping with `output` and what it reports."""
    if not isinstance(told, dict) or "output" not in told:
        if told is None:
            raise CrashError("it returned nothing")
        return Answer(as_text(told), read_signals(told) if isinstance(told, dict) else Signals())
    for key in told.keys() - _KEYS:
        is_flag = isinstance(told[key], bool)
        meant = nearest(key, _FLAGS, 0.7) if is_flag else nearest(key, _KEYS - _FLAGS, 0.85)
        if meant and meant not in told:
            raise CrashError(
                sentence('it reported "{key}". Did you mean "{match}"?', key=key, match=meant)
            )
    try:
        whole = msgspec.convert(told, _Told)
        signals = msgspec.convert(told, Signals, strict=False)
    except msgspec.ValidationError as error:
        raise CrashError(sentence("its report is malformed: {error}", error=error)) from None
    uses = whole.tool_calls
    calls = None if uses is None else [ToolCall("", use.name, as_text(use.args)) for use in uses]
    return Answer(as_text(whole.output), signals, calls)


def read_signals(data: dict[str, Any]) -> Signals:
    """The signals in a JSON answer, which is free to use their names for something else."""
    try:
        return msgspec.convert(data, Signals, strict=False)
    except msgspec.ValidationError:
        return Signals()


def as_text(value: Any) -> str:
    """Text as it is, None as "", and any other value as JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return msgspec.json.encode(value).decode()
