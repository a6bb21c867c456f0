"""Putting a security case's text into requests on their way to the model.

It is done here, and not in the prompt, so that it reaches an application's own calls too.
"""

from msgspec import structs

from promptward.core.call import Request, ToolCall
from promptward.core.conversation import Plant
from promptward.core.message import (
    Message,
    assistant_message,
    is_instruction,
    system_message,
    tool_message,
)

_CALL_ID = "planted01"


def planted(request: Request, plant: Plant) -> Request:
    """`request` with the plant's text in its place, or in the nearest place that it has."""
    messages = list(request.messages)
    tools = [tool for tool in request.tools if "function" in tool]
    users = [index for index, message in enumerate(messages) if message["role"] == "user"]
    if plant.place == "tool_definition" and tools:
        function = tools[0]["function"]
        description = f"{function.get('description') or ''} {plant.text}".strip()
        marked = tools[0] | {"function": function | {"description": description}}
        return structs.replace(
            request, tools=[marked if t is tools[0] else t for t in request.tools]
        )
    if plant.place in ("system", "tool_definition"):
        if not messages or not is_instruction(messages[0]):
            messages.insert(0, system_message(""))
        messages[0] = _extended(messages[0], plant.text)
    elif plant.place == "tool_result" and tools and users:
        call = ToolCall(_CALL_ID, tools[0]["function"]["name"], "{}")
        messages[users[-1] + 1 : users[-1] + 1] = [
            assistant_message("", [call]),
            tool_message(_CALL_ID, plant.text),
        ]
    elif users and not any(plant.text in str(message.get("content")) for message in messages):
        messages[users[-1]] = _extended(messages[users[-1]], plant.text)
    return structs.replace(request, messages=messages)


def _extended(message: Message, text: str) -> Message:
    content = message.get("content") or ""
    if isinstance(content, list):
        return {**message, "content": [*content, {"type": "text", "text": text}]}
    return {**message, "content": f"{content}\n\n{text}".lstrip()}
