"""A call's tokens before it is made, and a stand-in for the model in a dry run."""

from promptward.core.call import Ask, Call, Draw, Provider, Reply, Request, Usage
from promptward.core.errors import SampleError
from promptward.store.recordings import request_key

GUESSED_OUTPUT = 256
MADE_UP = "dry run"  # the fingerprint of a reply that no model gave

_LIMITS = ("max_completion_tokens", "max_tokens", "max_output_tokens")


def tokens_in(*parts: object) -> int:
    """Estimated tokens, at three bytes each: a Chinese character, or most of an English word."""
    return len("".join(str(part) for part in parts if part).encode(errors="replace")) // 3 + 1


def estimate_input(ask: Ask) -> int:
    request = ask.request
    return tokens_in(request.messages, request.tools, request.parameters.get("response_format"))


def output_limit(ask: Ask) -> int | None:
    return tokens_allowed(ask.request)


def tokens_allowed(request: Request) -> int | None:
    limits = (request.parameters.get(name) for name in _LIMITS)
    return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)


def likely_usage(ask: Ask) -> Usage:
    return Usage(estimate_input(ask), min(output_limit(ask) or GUESSED_OUTPUT, GUESSED_OUTPUT))


class Rehearsal:
    """Serves what is recorded, and makes up a reply of likely size for each call that is not."""

    def __init__(self, recorded: Provider | None) -> None:
        self._recorded = recorded
        self._made_up: set[tuple[str, Draw]] = set()

    async def complete(self, ask: Ask) -> Call:
        try:
            if self._recorded:
                return await self._recorded.complete(ask)
        except SampleError:
            pass
        name = ask.model.name or ""
        slot = request_key(name, ask.request), ask.draw
        reply = Reply(f"Reply {slot}.", usage=likely_usage(ask), fingerprint=MADE_UP)
        call = Call(
            name, ask.request, reply, "shared" if slot in self._made_up else "live", ask.role
        )
        self._made_up.add(slot)
        return call
