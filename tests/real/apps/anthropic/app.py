"""The Anthropic SDK: a streamed message, with the client as the environment sets it up."""

import anthropic

client = anthropic.Anthropic()


def answer(text):
    messages = [{"role": "user", "content": f"What is the capital of {text}?"}]
    with client.messages.stream(
        model="small",
        system="Be brief.",
        messages=messages,
        max_tokens=30,
        extra_body={"temperature": 0},
    ) as stream:
        return stream.get_final_text()
