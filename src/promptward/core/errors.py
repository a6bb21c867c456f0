"""What can go wrong, and how it is said."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from promptward.core.sentence import labelled, sentence


class Where(Struct, frozen=True):
    """A place in a user's file. Line 0 stands for the whole file."""

    file: str = ""
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


NOWHERE = Where()


class PromptwardError(Exception):
    """The base of every error that promptward raises on purpose."""


class InputError(PromptwardError):
    """A file or an argument is wrong. Raised before any call is made."""

    def __init__(self, message: str, where: Where = NOWHERE) -> None:
        super().__init__(message, where)
        self.message = message
        self.where = where

    @property
    def in_full(self) -> str:
        """The place and the message, as a sentence that can be translated."""
        return labelled(self.where, self.message) if self.where.file else self.message

    def __str__(self) -> str:
        return str(self.in_full)


class StoreError(PromptwardError):
    """A file could not be written."""


class ClusterError(PromptwardError):
    """A Dask cluster cannot be used."""


FailureKind = Literal[
    "unreachable",  # no connection
    "network",  # the connection broke, or the body was no reply
    "timeout",
    "server",
    "rate_limit",
    "auth",
    "quota",
    "not_found",
    "overflow",  # the request exceeds the model's context
    "request",  # the endpoint refuses this request
    "replay_miss",
    "no_mock",
    "budget",
    "store",
    "check",
    "tool",  # the function behind a tool result raised
    "cluster",
]


# The call was never tried, so a sample that the verdict does not need can be left out.
OUT_OF_REACH: tuple[FailureKind, ...] = ("replay_miss", "budget")


class SampleError(PromptwardError):
    """A call or check could not be carried out: its sample is neither a pass nor a fail."""

    def __init__(self, kind: FailureKind, message: str, retry_after: float | None = None) -> None:
        super().__init__(kind, message, retry_after)
        self.kind: FailureKind = kind
        self.message = message
        self.retry_after = retry_after

    def __str__(self) -> str:
        return self.message


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The known name that `name` is most likely a misspelling of."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(name.lower(), list(known), 1, cutoff)), None)


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is not known, and what the user may have meant."""
    names = list(known)
    if match := nearest(name, names):
        return sentence(
            'unknown {what} "{name}". Did you mean "{match}"?', what=what, name=name, match=match
        )
    return sentence(
        'unknown {what} "{name}". Known: {known:, }.',
        what=what,
        name=name,
        known=names or [sentence("none")],
    )
