"""A prompt as the target: a request, and a further one after each round of tool calls."""

from msgspec import structs

from promptward.checks import built_in_checks
from promptward.core.arguments import described
from promptward.core.call import Call, Caller, Request
from promptward.core.case import Case
from promptward.core.digest import digest
from promptward.core.errors import InputError, nearest
from promptward.core.images import message_with_images
from promptward.core.long_talk import truncated
from promptward.core.message import Message, tool_message, user_message
from promptward.core.prompt import Prompt
from promptward.core.sample import Halt, Trace
from promptward.core.sentence import sentence
from promptward.targets.base import Conversation, error_for_case
from promptward.targets.tool_results import tool_result
from promptward.templates.request import Renderer
from promptward.transport.http import public_url
from promptward.user_code.provider_pins import rival_code

DEFAULT_MAX_STEPS = 10


def _around_question(
    messages: list[Message],
) -> tuple[list[Message], Message | None, list[Message]]:
    """The user's last message, if there is one, with those before and after it."""
    for at in reversed(range(len(messages))):
        if messages[at]["role"] == "user":
            return messages[:at], messages[at], messages[at + 1 :]
    return messages, None, []


class PromptTarget:
    def __init__(self, prompt: Prompt) -> None:
        self._model = prompt.model
        self._endpoint = public_url(prompt.model.base_url or "")
        self._renderer = Renderer(prompt)
        self._tools = [tool.name for tool in prompt.tools]
        self._max_steps = prompt.max_steps or DEFAULT_MAX_STEPS
        self._truncate = prompt.truncate
        self._forgets = bool(prompt.script and not prompt.script.remembers)
        self._requests: dict[tuple[str, str, str | None], Request] = {}

    def prepare(self, case: Case) -> str:
        self._reject_misspelt_tools(case)
        requests = [self._render(step) for step in [*case.steps(), *case.reworded()]]
        rules = [case.talk(), self._max_steps, self._truncate] if case.talk() else []
        rules += ["forgets"] if rules and self._forgets else []
        parts = [*requests, *requests[0].field_orders(), *rules, *rival_code(self._model)]
        return digest(self._model.provider, self._endpoint, self._model.name, *parts)

    def _render(self, case: Case) -> Request:
        try:
            request = self._renderer.request(case.variables())
        except InputError as error:
            raise error_for_case(case, error) from None
        self._requests[case.id, case.input, case.context] = request
        return request

    def _reject_misspelt_tools(self, case: Case) -> None:
        """A tool that this version simply lacks is no error: the checks will show its absence."""
        unanswered = [name for name in self._tools if name not in case.tool_results]
        for name in case.tool_results:
            if name not in self._tools and (match := nearest(name, unanswered, cutoff=0.9)):
                problem = sentence(
                    '"tool_results" names "{name}", but the prompt\'s tool is "{match}".',
                    name=name,
                    match=match,
                )
                raise InputError(problem, case.where)
        for check in built_in_checks(case.checks) if unanswered else ():
            if problem := check.misspelt_tool(self._tools, unanswered):
                raise InputError(problem, case.where)

    async def answer(self, case: Case, caller: Caller, conversation: Conversation) -> Trace:
        request = self._requests.get((case.id, case.input, case.context)) or self._render(case)
        system, asked, after = _around_question(request.messages)
        # Earlier turns as the model saw them: rendered, and with their tool calls.
        talk: list[Message] = conversation.state.setdefault("talk", list(conversation.messages))
        if self._forgets:
            talk.clear()
        if asked is None and (talk or case.converses) and not self._forgets:
            asked = user_message(case.input)  # else the model would follow its own last words
        elif asked is None:
            *system, asked = system
        talk += [message_with_images(asked, case.images), *after]
        calls: list[Call] = []
        halt = None
        while True:
            sent = truncated(system + talk, self._truncate) if self._truncate else system + talk
            if sent != request.messages:
                request = structs.replace(request, messages=sent)
            conversation.seen = sent
            calls.append(await caller.call(self._model, request))
            reply = calls[-1].reply
            talk.append(reply.message())
            if not (reply.tool_calls and (case.tool_results or case.converses)):
                break
            if len(calls) == self._max_steps:
                last = described(reply.tool_calls[-1])
                halt = Halt(
                    "step_limit",
                    sentence(
                        "expected an answer within {count} step{s}; still calling {call}",
                        count=self._max_steps,
                        call=last,
                    ),
                )
                break
            for call in reply.tool_calls:
                talk.append(tool_message(call.id, await tool_result(call, case)))
        return Trace(
            output=reply.text or reply.refusal,
            messages=[*sent, reply.message()],
            tool_calls=[made for call in calls for made in call.reply.tool_calls],
            calls=calls,
            latency=sum(call.reply.latency for call in calls),
            halt=halt,
        )
