"""pydantic-ai, over Responses."""

from pydantic_ai import Agent

agent = Agent(
    "openai-responses:small",
    instructions="Be brief.",
    model_settings={"temperature": 0, "max_tokens": 30},
)


async def answer(text):
    return (await agent.run(f"What is the capital of {text}?")).output
