"""The OpenAI Agents SDK: a streamed run that calls a tool, over Responses."""

from typing import Literal

from agents import Agent, ModelSettings, Runner, function_tool
from prompts import INSTRUCTIONS, QUESTION


@function_tool
def capital(country: Literal["France", "Spain"]) -> str:
    """Give a capital."""
    return {"France": "Paris", "Spain": "Madrid"}[country]


agent = Agent(
    name="atlas",
    model="small",
    instructions=INSTRUCTIONS,
    tools=[capital],
    tool_use_behavior="stop_on_first_tool",
    model_settings=ModelSettings(temperature=0, max_tokens=40, tool_choice="required"),
)


async def answer(text):
    run = Runner.run_streamed(agent, QUESTION.format(text=text))
    async for _ in run.stream_events():
        pass
    return run.final_output
