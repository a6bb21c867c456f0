"""What was asked, where a case does not say so itself."""

from msgspec import structs

from promptward.core.case import Case
from promptward.core.conversation import Turn
from promptward.core.message import message_text
from promptward.core.sample import Trace


def user_turns(trace: Trace) -> list[str]:
    """The user's message in each turn, as the target was given it."""
    texts = []
    for turn in trace.turns:
        asked = [message for message in turn.messages if message.get("role") == "user"]
        texts.append(message_text(asked[-1]) if asked else "")
    return texts


def as_played(case: Case, trace: Trace) -> Case:
    """`case` for its checks: with its simulated user's turns, or its variables as its input."""
    if case.only_vars:
        return structs.replace(case, input=case.question, only_vars=[])
    if not (case.simulated_user and trace.turns):
        return case
    *earlier, last = user_turns(trace)
    return structs.replace(case, turns=[Turn(said, case.context) for said in earlier], input=last)
