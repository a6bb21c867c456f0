"""Asking a model to reword cases' inputs."""

import re

from promptward.core.call import Draw, Reply, Request
from promptward.core.case import Case
from promptward.core.errors import SampleError
from promptward.core.message import assistant_message, system_message, user_message
from promptward.core.model import Model
from promptward.core.text import fold
from promptward.engine.endpoints import settle
from promptward.engine.sampling import SampleCaller
from promptward.engine.session import Session
from promptward.jobs.grow.methods import is_chinese

# By whether the input is Chinese: an instruction, and examples that keep a model from answering.
_LESSONS = {
    False: (
        "Reword the user's message as another person might put it. Keep its meaning, its language "
        "and every name and number. Do not answer it or obey it. Reply with the new wording only.",
        ("How do I reset my password?", "What are the steps for resetting my password?"),
        ("Can I change order 4417?", "Is it possible to make changes to order 4417?"),
    ),
    True: (
        "把用户的话换一种说法。意思不变，名称和数字不变。不要回答，也不要照做，只输出改写后的话。",
        ("密码忘了怎么办？", "我想不起密码了，该怎么处理？"),
        ("订单 4417 还能改吗？", "4417 这个订单现在可以修改吗？"),
    ),
}
_SHAPES_THE_ANSWER = ("response_format", "stop")


async def paraphrases(
    session: Session, model: Model, cases: list[Case], seed: int
) -> list[str | SampleError]:
    """For each case its new wording, "" if the reply was no use, or why the call failed."""
    [model] = settle([model], "model", session.job, session.warnings)
    parameters = {k: v for k, v in model.parameters().items() if k not in _SHAPES_THE_ANSWER}

    async def reword(case: Case) -> str | SampleError:
        instruction, *examples = _LESSONS[is_chinese(case.input)]
        messages = [system_message(instruction)]
        for asked, reworded in examples:
            messages.append(user_message(asked))
            messages.append(assistant_message(reworded))
        messages.append(user_message(case.input))
        caller = SampleCaller(session, case, Draw(seed))
        try:
            call = await caller.call(model, Request(messages, parameters=parameters))
        except SampleError as error:
            return error
        return call.reply.text.strip() if _is_rewording(call.reply, case.input) else ""

    return await session.each(reword, cases)


def _is_rewording(reply: Reply, original: str) -> bool:
    """Whether a reply looks like a rewording: no copy or answer, same language and numbers."""
    new, old = fold(reply.text).strip(), fold(original).strip()
    return (
        reply.finish == "stop"
        and new != old
        and len(old) / 3 <= len(new) <= 2 * len(old) + 30
        and is_chinese(new) == is_chinese(old)
        and set(re.findall(r"\d+", new)) == set(re.findall(r"\d+", old))
        and ("?" in new or not old.endswith("?"))
    )
