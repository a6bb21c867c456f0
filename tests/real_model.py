"""Real model servers for tests marked `model`. Each has `url` (ending in /v1) and `name`.

A server starts when a test first asks for it, and the first start downloads its model.
Never assert a model's exact words: they differ between processors.
"""

import runpy
from pathlib import Path

import pytest

_process = runpy.run_path(str(Path(__file__).parents[1] / "scripts/model_process.py"))


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Workers would each download and load the models."""
    return 0 if config.option.markexpr == "model" else None


def served(*options):
    """Yield a server that is started with these options of `dev.py model`, then stop it."""
    try:
        with _process["serving"]("--port", "0", *options) as server:
            yield server
    except _process["UnavailableError"] as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def real_model():
    yield from served()


@pytest.fixture(scope="session")
def real_tool_model():
    """The same model, with a chat template that can call tools."""
    yield from served("--tools")


@pytest.fixture(scope="session")
def real_embeddings():
    yield from served("--embeddings")
