"""Recording the context overflow that a padded case provokes, so that it can be replayed."""

from collections.abc import Container

from promptward.core.call import Ask, Call, Provider, Reply, Usage
from promptward.core.errors import SampleError

_FINISH = "overflow"


class OverflowAsReply:
    """Turns these cases' overflow errors into replies, which the recorder keeps."""

    def __init__(self, inner: Provider, cases: Container[str]) -> None:
        self._inner = inner
        self._cases = cases

    async def complete(self, ask: Ask) -> Call:
        try:
            return await self._inner.complete(ask)
        except SampleError as error:
            if error.kind != "overflow" or ask.case not in self._cases:
                raise
            reply = Reply(refusal=error.message, finish=_FINISH, usage=Usage())
            return Call(ask.model.name or "", ask.request, reply, "live", ask.role)


def reraise(call: Call) -> None:
    """Raise the overflow error that a reply stands for, if it stands for one."""
    if call.reply.finish == _FINISH:
        raise SampleError("overflow", call.reply.refusal)
