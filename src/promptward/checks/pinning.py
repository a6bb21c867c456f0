"""Keeping the pin of a user's code with the check that runs it."""

from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from msgspec import defstruct, structs

from promptward.checks.base import Check, Setup
from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.user_code import PIN_OPTION

AnyCheck = TypeVar("AnyCheck", bound=Check)

RUNNING_PIN: ContextVar[str] = ContextVar("running_pin", default="")  # of the check being applied


def pinned(check: AnyCheck, pin: str) -> AnyCheck:
    """A copy of `check` whose options, when written out, include `pin`."""
    copy: AnyCheck = _tagged(type(check), pin)(**structs.asdict(check))
    return copy


@cache
def _tagged(kind: type[Check], pin: str) -> Any:
    return defstruct(kind.__name__, [], bases=(kind,), tag_field=PIN_OPTION, tag=pin)


def pinning_class(kind: type[Check], pin: str) -> Any:
    """A user's class, extended so that preparing one of its checks pins it."""

    def prepared(check: Check, setup: Setup) -> Check:
        try:
            return pinned(kind.prepared(check, setup), pin)
        except (ValueError, InputError):
            raise
        except (Exception, SystemExit) as error:
            raise ValueError(
                sentence("prepared raised {type}: {error}", type=type(error).__name__, error=error)
            ) from None

    return defstruct(kind.__name__, [], bases=(kind,), namespace={"prepared": prepared})
