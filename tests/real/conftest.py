import pytest
from real_model import served

PROMPT = '---\nuser: "What is the capital of {{ input }}?"\n---\nYou are an atlas.\nBe brief.\n'


@pytest.fixture(scope="session")
def smallest_model():
    yield from served("--size", "135M")


@pytest.fixture
def atlas(project):
    """`atlas(settings)` writes a suite whose prompt, unlike old.md, has lost the user's input."""

    def write(model):
        settings = {"prompt": "prompt.md", "cases": "cases.json", "concurrency": 1}
        settings["model"] = {"temperature": 0, "max_tokens": 12, "timeout": 600} | model
        settings["gate"] = {"margin_calls": 0, "tolerate": ["truncated"]}
        cases = [{"id": "france", "input": "France", "expect": {"contains": "Paris"}}]
        project({"promptward.yaml": settings, "cases.json": cases, "old.md": PROMPT})
        project({"prompt.md": PROMPT.replace("{{ input }}", "Spain")})

    return write
