"""A model that plays the user of a conversation."""

import json
import re

from promptward.core.call import Caller, Request
from promptward.core.conversation import SIMULATOR, SimulatedUser
from promptward.core.errors import SampleError
from promptward.core.finish import is_cut_off
from promptward.core.message import (
    Message,
    message_text,
    user_message,
)
from promptward.core.model import Model
from promptward.core.sentence import sentence

DONE = "[DONE]"
_AS_QUOTED = re.compile(r'\A(?:User:\s*)?("?)(.*)\1\Z', re.DOTALL)  # as the chat is shown to it

# These words are part of every recording's key. The chat is quoted, since a model that is given
# it with the roles swapped slips back into being the assistant.
_PART = """\
Write the user's next message in a chat with an assistant.

{persona}What the user wants: {goal}

The chat so far:
{chat}

If the user now has what they want, or clearly cannot get it, write only {done}: no thanks or \
goodbye. Otherwise write only their next message: short, in the first person, in the language of \
what they want, and with no invented facts."""


async def next_message(
    user: SimulatedUser, talk: list[Message], model: Model | None, caller: Caller
) -> str | None:
    """What the user says after `talk`, or None if they are done. Raises SampleError."""
    try:
        if model is None:
            raise SampleError("no_mock", sentence("it needs a model. Record and replay it"))
        request = Request([user_message(_instruction(user, talk))], [], model.parameters())
        reply = (await caller.call(model, request, SIMULATOR)).reply
        own, goes_on, _ = reply.text.partition("\nAssistant:")  # it may write the answer too
        if DONE in own.upper() or own.strip(" \n.。*") == DONE.strip("[]"):
            return None
        said = _AS_QUOTED.sub(r"\2", own.strip())
        if not said or (is_cut_off(reply) and not goes_on):
            raise SampleError("check", sentence("its message is empty or cut off"))
    except SampleError as error:
        problem = sentence("the simulated user: {error}", error=error.message)
        raise SampleError(error.kind, problem) from None
    return said


def _instruction(user: SimulatedUser, talk: list[Message]) -> str:
    """What the simulator is asked. It sees what a user would: no prompt and no tools."""
    lines = [
        f"{message['role'].title()}: {json.dumps(message_text(message), ensure_ascii=False)}"
        for message in talk
        if message.get("role") in ("user", "assistant") and not message.get("tool_calls")
    ]
    persona = f"Who the user is: {user.persona}\n" if user.persona else ""
    chat = "\n".join(lines) or "(Nothing yet. The user writes first.)"
    return _PART.format(persona=persona, goal=user.goal, chat=chat, done=DONE)
