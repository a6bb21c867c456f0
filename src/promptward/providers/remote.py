"""A running application in a model's place, so that its answers are recorded and capped too."""

from collections.abc import Awaitable, Callable

from promptward.core.call import Ask, Call, Reply
from promptward.core.model import Model


def is_remote(model: Model) -> bool:
    """Whether this stands for a running application. Its provider is then a name, and no code."""
    return (model.provider or "").startswith("promptward.")


def answered_by(model: Model, send: Callable[[], Awaitable[Reply]]) -> Model:
    """An application's `model`, for one call whose live reply comes from `send`."""
    return Model(extra={"send": send}).over(model)


class Remote:
    """Gets each reply from the function that `answered_by` gave the call."""

    async def complete(self, ask: Ask) -> Call:
        reply = await ask.model.extra["send"]()
        return Call(ask.model.name or "", ask.request, reply, "live", ask.role)
