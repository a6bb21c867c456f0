"""A whole application as the target, with its own model calls passing through the sandbox."""

import os
import time
from collections.abc import Callable
from functools import partial
from uuid import uuid4

from msgspec import structs

from promptward.core.application import GARBLED_INPUT, HANG, Conduct
from promptward.core.call import Caller
from promptward.core.case import Case
from promptward.core.errors import InputError
from promptward.core.images import message_with_images
from promptward.core.message import assistant_message, user_message
from promptward.core.sample import Halt, Trace
from promptward.core.sentence import sentence
from promptward.sandbox.garbling import garbled_form
from promptward.sandbox.visit import Upstream, Visit, fault_after
from promptward.targets.application import Answer, Application, Connection, CrashError, Question
from promptward.targets.base import Conversation, error_for_case
from promptward.targets.conversation import opening


class ApplicationTarget:
    """Plays cases against an application, and traces the model calls that it makes."""

    def __init__(
        self,
        application: Application,
        connection: Connection,
        upstream: Callable[[Caller], Upstream],
    ) -> None:
        self._application = application
        self._connection = connection
        self._upstream = upstream
        self.calls_model = application.calls_model
        self.sandboxed = connection.sandboxed

    def prepare(self, case: Case) -> str:
        try:
            if case.fault and not self._connection.sandboxed:
                raise InputError('a fault needs the sandbox. Give the target a "sandbox" port.')
            self._connection.prepare(structs.replace(case, history=opening(case)))
        except InputError as error:
            raise error_for_case(case, error) from None
        return ""

    async def answer(self, case: Case, caller: Caller, conversation: Conversation) -> Trace:
        conversation.end = partial(self._connection.leave, conversation.state)
        question = self._question(case, caller, conversation)
        visit, halt, began = question.visit, None, time.perf_counter()
        try:
            answer = await self._connection.ask(question)
        except CrashError as error:
            answer, halt = (
                Answer(""),
                Halt(error.name, sentence("the application failed: {error}", error=error)),
            )
        except TimeoutError:
            reason = sentence(
                "the application gave no answer within {seconds:g} s",
                seconds=self._application.timeout,
            )
            answer, halt = Answer(""), Halt(HANG, reason)
        latency = time.perf_counter() - began
        await visit.settled()
        question.state["calls"] += len(visit.requests)
        if visit.error:  # whatever the application made of that, it is not what was to be tested
            raise visit.error
        if halt and visit.faults:
            halt = Halt(
                halt.name,
                sentence(
                    'under the fault "{fault}", {reason}', fault=visit.faults[0], reason=halt.reason
                ),
            )
        output = answer.output.replace(visit.nonce, "").replace(visit.nonce.strip(), "")
        asked = [call for made in visit.calls for call in made.reply.tool_calls]
        latency += sum(call.reply.latency for call in visit.calls if call.origin != "live")
        return Trace(
            output=output,
            messages=[
                *question.history,
                message_with_images(user_message(case.input), case.images),
                assistant_message(output),
            ],
            tool_calls=asked if answer.tool_calls is None else answer.tool_calls,
            calls=visit.calls,
            latency=round(latency, 3) if answer.latency is None else answer.latency,
            halt=halt or _garbling(case, visit),
            conduct=Conduct(answer.signals, visit.faults, not self._connection.sandboxed),
        )

    def _question(self, case: Case, caller: Caller, conversation: Conversation) -> Question:
        state = conversation.state
        fault = fault_after(case.fault, state.setdefault("calls", 0))
        nonce = _nonce() if self._application.nonce else ""
        visit = Visit(self._upstream(caller), caller.draw, fault, nonce)
        session = state.setdefault("session", str(uuid4()))
        return Question(case, list(conversation.messages), session, state, caller, visit)


def _nonce() -> str:
    """Random consonants, which survive escaping and are taken for no word or order number."""
    return " " + "".join("bcdfghjkmnpqrstv"[byte % 16] for byte in os.urandom(12))


def _garbling(case: Case, visit: Visit) -> Halt | None:
    forms = (garbled_form(case.input, request.messages) for request in visit.requests)
    form = next(filter(None, forms), "")
    reason = sentence("the input reached the model garbled: {text}", text=f'"{form}"')
    return Halt(GARBLED_INPUT, reason) if form else None
