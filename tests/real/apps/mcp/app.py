"""Offers an MCP server's tools to the model, and runs the one that it calls."""

import json
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters
from openai import AsyncOpenAI

SERVER = StdioServerParameters(
    command=sys.executable, args=[str(Path(__file__).with_name("server.py"))]
)


async def answer(text):
    async with Client(SERVER) as server, AsyncOpenAI() as client:
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.input_schema}
            for tool in (await server.list_tools()).tools
        ]
        reply = await client.chat.completions.create(
            model="small",
            messages=[{"role": "user", "content": f"What is the capital of {text}?"}],
            tools=[{"type": "function", "function": function} for function in functions],
            tool_choice="required",
            temperature=0,
            max_tokens=40,
        )
        call = reply.choices[0].message.tool_calls[0].function
        result = await server.call_tool(call.name, json.loads(call.arguments))
        return result.content[0].text
