"""A real part's server, on a free port of 127.0.0.1 for the length of a `with` block."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, build_opener

START_SECONDS = 900


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


@contextmanager
def running(command, ready_at, folder, variables):
    """Start a server in `folder`, wait until it answers at the URL `ready_at`, and stop it."""
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            [str(word) for word in command],
            cwd=folder,
            env=os.environ | {name: str(value) for name, value in variables.items()},
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(ready_at):
            starting = server.poll() is None and time.monotonic() < deadline
            assert starting, log.read_text("utf-8", "replace")[-3000:]
            time.sleep(1)
        yield
    finally:
        if os.name == "posix":
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)  # Ollama runs its model in a child
        server.kill()
        server.wait()


def _answers(url):
    with suppress(OSError), build_opener(ProxyHandler({})).open(url, timeout=10):
        return True
    return False
