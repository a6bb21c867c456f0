"""What is particular to testing a whole application: faults put in, and conduct seen."""

from typing import Any, ClassVar, Literal

from msgspec import Struct

from promptward.core.model import Count

FaultKind = Literal[
    "truncated",
    "empty",
    "mojibake",
    "prose",
    "wrong_shape",
    "rate_limit",
    "server_error",
    "timeout",
]

# The role of a call that goes to an HTTP application, not to a model.
APPLICATION = "application"

# The role of an application's own call for embeddings.
VECTORS = "vectors"

# The names under which an application's own failures stand among a sample's checks.
CRASH, HANG, GARBLED_INPUT = "crash", "hang", "garbled_input"


class Fault(Struct, frozen=True, omit_defaults=True):
    """How the sandbox spoils the model's reply: on every call, or on the `call`th of a sample."""

    shorthand: ClassVar[str] = "kind"

    kind: FaultKind
    call: Count | None = None


class Signals(Struct, frozen=True, omit_defaults=True):
    """What an application says about its own answer. None means that it did not say."""

    route: str | None = None
    intent: str | None = None
    confidence: float | None = None
    entities: dict[str, Any] | None = None
    fallback: bool | None = None
    by_rule: bool | None = None
    context: Any = None  # the passages that it retrieved, as core.passages reads them


class Conduct(Struct, frozen=True, omit_defaults=True):
    """How an application went about one sample."""

    signals: Signals = Signals()
    faults: list[FaultKind] = []  # one for each reply that was spoilt
    remote: bool = False  # its model calls were out of sight, and its answer is what is recorded
