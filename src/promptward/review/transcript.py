"""All that was said and done for a case, without whatever would tell which side did it."""

from promptward.core.case import Case
from promptward.core.message import user_message
from promptward.core.sample import Sample, Trace
from promptward.locale import Words
from promptward.reports.html.plain import View, filled
from promptward.reports.html.traces import Pointers, trace_view

_ROLES = {"system": "System", "user": "User", "assistant": "Assistant", "tool": "Tool result"}


def transcript_view(case: Case, sample: Sample) -> View:
    """For the page's `traceView`: the turns, tool calls and tool results, and no prompt."""
    view = trace_view(_said(case, sample.trace), Pointers(sample, None))
    return filled(**{key: view.get(key) for key in ("output", "messages", "wordings")})


def transcript_text(case: Case, sample: Sample, words: Words) -> str:
    """Return the transcript as the text of a spreadsheet cell."""
    view = transcript_view(case, sample)
    return "\n\n".join(_text(each, words) for each in (view, *view.get("wordings", [])))


def _text(view: View, words: Words) -> str:
    messages, output = view.get("messages", []), str(view.get("output", ""))
    if len(messages) < 2:
        return output
    lines, answer = [], filled(role="assistant", text=output)
    for message in [*messages, answer]:
        role = words.say(_ROLES[message["role"]]) if message["role"] in _ROLES else message["role"]
        lines += [f"[{role}] {message['text']}"] if message.get("text") else []
        for name, arguments in message.get("tools", []):
            lines.append(f"[{words.say('Tool call')}] {name}({arguments})")
    return "\n".join(lines)


def _said(case: Case, trace: Trace) -> Trace:
    """Return `trace` with the case's own user messages, since a prompt may wrap those sent."""
    turns: list[Trace] = []
    steps = case.steps() if trace.turns else [case]
    for step, turn in zip(steps, trace.turns or [trace], strict=False):
        roles = [message.get("role") for message in turn.messages]
        start = max((k for k, role in enumerate(roles) if role == "user"), default=0)
        done = [m for m in turn.messages[start:] if m.get("role") in ("assistant", "tool")]
        messages = [*([] if turns else case.history), user_message(step.question), *done]
        turns.append(Trace(turn.output, messages, turn.tool_calls))
    return Trace(
        trace.output,
        turns[-1].messages,
        trace.tool_calls,
        turns=turns if trace.turns else [],
        wordings=[_said(*each) for each in zip(case.reworded(), trace.wordings, strict=False)],
    )
