"""An application whose requests are changed on their way to the model."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from msgspec import structs

from promptward.core.call import Caller, Request
from promptward.core.case import Case
from promptward.core.model import Model
from promptward.core.sample import Trace
from promptward.core.volatile import masked, unmasked
from promptward.engine.sampling import SampleCaller
from promptward.engine.trial import Contender
from promptward.targets.base import Conversation, Target
from promptward.templates.sent import SentPrompt, chat_calls, having_said

# Given a case's id and a request of it, returns the model's name and the request to send.
Rewrite = Callable[[str, SentPrompt], tuple[str, Request]]


class RewrittenTarget:
    """Plays cases against a target, and has each of its chat requests rewritten."""

    def __init__(self, target: Target, rewrite: Rewrite, cases: Mapping[str, Case]) -> None:
        self._target = target
        self._rewrite = rewrite
        self._cases = cases  # whole, since `answer` is given one turn at a time

    def prepare(self, case: Case) -> str:
        return self._target.prepare(case)

    async def answer(self, case: Case, caller: Caller, conversation: Conversation) -> Trace:
        assert isinstance(caller, SampleCaller)
        whole, calls, volatile = self._cases.get(case.id, case), caller.calls, caller.volatile
        said = conversation.state.setdefault("said", [])
        said.append(case.input)
        whole = having_said(whole, said)

        def rewrite(model: Model, request: Request) -> tuple[Model, Request]:
            sent = SentPrompt(model.name or "", masked(request, volatile), whole, chat_calls(calls))
            name, edited = self._rewrite(case.id, sent)
            request = unmasked(edited, request, volatile)
            return structs.replace(model, name=name or model.name), request

        caller.rewrite = rewrite
        return await self._target.answer(case, caller, conversation)


def rewritten(side: Contender, rewrite: Rewrite, cases: Mapping[str, Case]) -> Contender:
    """A contender that shares the running application of `side`."""
    assert side.target
    target = RewrittenTarget(side.target, rewrite, cases)
    return replace(side, target=target)
