"""An application that never sees its model's tool calls, and so cannot carry one out."""

from msgspec import structs

from promptward.core.call import Call, Caller, Draw, Request, ToolCall
from promptward.core.case import Case
from promptward.core.errors import SampleError
from promptward.core.message import tool_message
from promptward.core.model import Model
from promptward.core.sample import Trace
from promptward.engine.sampling import SampleCaller
from promptward.engine.session import Session
from promptward.targets.base import Conversation, Target
from promptward.targets.prompt import DEFAULT_MAX_STEPS
from promptward.targets.tool_results import tool_result


class LoggedTools:
    """Tool calls are answered here, from the case, until the model has words for the user."""

    def __init__(self, session: Session, target: Target) -> None:
        self._session = session
        self._target = target

    def prepare(self, case: Case) -> str:
        return self._target.prepare(case)

    async def answer(self, case: Case, caller: Caller, conversation: Conversation) -> Trace:
        answering = _Answering(self._session, case, caller.draw)
        trace = await self._target.answer(case, answering, conversation)
        return structs.replace(
            trace, calls=answering.calls, tool_calls=answering.withheld + trace.tool_calls
        )


class _Answering(SampleCaller):
    def __init__(self, session: Session, case: Case, draw: Draw) -> None:
        super().__init__(session, case, draw)
        self.withheld: list[ToolCall] = []

    async def call(
        self, model: Model, request: Request, role: str = "model", draw: Draw | None = None
    ) -> Call:
        # An application that names the tool to call wants structured output, and has chosen itself.
        forced = isinstance(request.parameters.get("tool_choice"), dict)
        for _ in range(DEFAULT_MAX_STEPS):
            call = await super().call(model, request, role, draw)
            if forced or not (asked := call.reply.tool_calls):
                return call
            self.withheld += asked
            results = [tool_message(c.id, await tool_result(c, self._case)) for c in asked]
            messages = [*request.messages, call.reply.message(), *results]
            parameters = {k: v for k, v in request.parameters.items() if k != "tool_choice"}
            request = structs.replace(request, messages=messages, parameters=parameters)
        raise SampleError("tool", f"the model still calls tools after {DEFAULT_MAX_STEPS} steps")
