from pathlib import Path

import pytest

import promptward


@pytest.fixture
def imported(project, model):
    """`imported(config, {other files})` imports into evals/. The provider is the mock's."""

    def convert(config, files=None):
        if isinstance(config, dict):
            config = {"prompts": ["{{q}}"], "providers": ["openai:m"]} | config
        project({"promptfooconfig.yaml": config} | (files or {}))
        return promptward.import_promptfoo("promptfooconfig.yaml", "evals")

    return convert


@pytest.fixture
def statuses():
    """Runs the imported suite. promptfoo leaves an empty reply to the assertions, so this does."""

    def run():
        suite = Path("evals/promptward.yaml")
        if "tolerate" not in (text := suite.read_text("utf-8")):
            suite.write_text(text + "gate: {tolerate: [empty]}\n", "utf-8")
        return [case.status for case in promptward.run(suite="evals").cases]

    return run


@pytest.fixture
def asked(model, statuses):
    """Runs the imported suite, and gives the last user message of each request."""

    def run():
        statuses()
        return sorted(seen.user for seen in model.requests)

    return run
