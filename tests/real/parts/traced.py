"""Ask a model with tracing on, then export the spans from Phoenix in the ways that it offers."""

import sys
import time
from pathlib import Path

import httpx
import openai
from phoenix.client import Client
from phoenix.otel import register

CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"page": 7}'}}
LOOKED_UP = [
    {"role": "assistant", "content": "", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": "Paris"},
]

phoenix, model, *questions = sys.argv[1:]
tracing = register(endpoint=f"{phoenix}/v1/traces", project_name="atlas", auto_instrument=True)
tracer = tracing.get_tracer("atlas")
client = openai.OpenAI(base_url=model, api_key="none")
for question in questions:
    with tracer.start_as_current_span("answer", openinference_span_kind="chain") as span:
        span.set_input(question)
        asked = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}]
        asked += LOOKED_UP * ("capital" in question)
        client.chat.completions.create(model="m", messages=asked, max_tokens=12, temperature=0)

spans = f"{phoenix}/v1/projects/atlas/spans"
while len(httpx.get(spans).json().get("data", [])) < 2 * len(questions):
    time.sleep(1)  # Phoenix stores them in batches

Path("page.json").write_bytes(httpx.get(spans).content)
Path("otlp.json").write_bytes(httpx.get(f"{spans}/otlpv1").content)
table = Client(base_url=phoenix).spans.get_spans_dataframe(project_identifier="atlas")
table.to_json("table.jsonl", orient="records", lines=True, date_format="iso")
table.to_csv("table.csv")
