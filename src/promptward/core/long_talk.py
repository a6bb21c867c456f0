"""Making a conversation long, and cutting it back. Token counts are estimates."""

from itertools import chain, cycle

from promptward.core.conversation import Truncation
from promptward.core.message import Message, assistant_message, message_text, user_message

_FRAMING = 4  # tokens around each message

_SMALL_TALK = {
    "en": [
        ("Sorry, give me a moment, there is someone at the door.", "No problem. Take your time."),
        ("It has been raining here all day and the streets are empty.", "I hope it clears up."),
        ("I am making a cup of tea and will be right back with you.", "Of course. I will wait."),
        ("My phone is slow today, so my messages may come late.", "That is fine. I am here."),
    ],
    "zh": [
        ("不好意思，稍等一下，门口好像有人敲门。", "没关系，您先忙，我在这里等您。"),
        ("这边下了一整天的雨，街上都没有什么人。", "希望天气早点转晴。"),
        ("我去泡一杯茶，马上就回来接着说。", "好的，不着急，您慢慢来。"),
        ("今天手机有点卡，消息可能发得比较慢。", "没问题，我一直都在。"),
    ],
}


def tokens_in(message: Message) -> int:
    """A message's estimated tokens: one for four ASCII characters, and one for any other."""
    text = message_text(message)
    for call in message.get("tool_calls") or []:
        text += call["function"]["name"] + call["function"]["arguments"]
    narrow = len(text.encode("ascii", "ignore"))
    return _FRAMING + (narrow + 3) // 4 + len(text) - narrow


def padded(history: list[Message], tokens: int, language: str) -> list[Message]:
    """`history`, then as much small talk as keeps it within `tokens`."""
    messages, room = list(history), tokens - sum(map(tokens_in, history))
    for said, answered in cycle(_SMALL_TALK[language]):
        pair = [user_message(said), assistant_message(answered)]
        room -= sum(map(tokens_in, pair))
        if room < 0:
            break
        messages += pair
    return messages


def truncated(messages: list[Message], rule: Truncation) -> list[Message]:
    """Drop the oldest exchanges as `rule` says. The system message and last exchange stay."""
    exchanges: list[list[Message]] = [[]]
    for message in messages:
        if message["role"] == "user":
            exchanges.append([])
        exchanges[-1].append(message)
    if len(exchanges) == 1:
        return messages
    opening, *earlier, current = exchanges
    first, others = earlier[: rule.keep_first], earlier[rule.keep_first :]
    kept = list(chain(opening, *first))
    size, start = sum(map(tokens_in, kept + current)), len(others)
    while start and (rule.max_turns is None or len(others) - start < rule.max_turns):
        size += sum(map(tokens_in, others[start - 1]))
        if rule.max_tokens is not None and size > rule.max_tokens:
            break
        start -= 1
    return list(chain(kept, *others[start:], current))
