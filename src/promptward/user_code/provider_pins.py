"""Which version of a user's provider function answers for a model."""

from msgspec import structs

from promptward.core.model import Model
from promptward.user_code.loading import INSTALLED, version_of

# A function is sent no headers and a run stores none, so they can carry what holds for one job.
_PIN = "promptward-code"
_RIVALLED = "promptward-code-differs"


def with_pin(model: Model, pinned: str, rivalled: bool = False) -> Model:
    """`model`, answered by the pinned code. `rivalled` says that the other side's code differs."""
    marks = {_PIN: pinned} | ({_RIVALLED: "yes"} if rivalled else {})
    return structs.replace(model, headers=model.headers | marks)


def provider_pin(model: Model) -> str:
    """The pin of the user's provider function, or "" if the provider is built in."""
    return model.headers.get(_PIN, "") if ":" in (model.provider or "") else ""


def code_version(model: Model) -> str:
    """The version of the code in the user's folder that answers, or "" if none does."""
    pinned = provider_pin(model)
    return version_of(pinned) if pinned and pinned != INSTALLED else ""


def is_rivalled(model: Model) -> bool:
    return _RIVALLED in model.headers


def rival_code(model: Model) -> list[str]:
    """This side's code version if the other side's differs, as a list; else an empty one."""
    return [code_version(model)] if is_rivalled(model) else []
