"""The time that the sandbox adds to a model call.

    python benchmarks/sandbox.py

A client calls an endpoint that answers at once, in turn directly and through `promptward
sandbox`, which records each reply. Each has its own process. Every request is new, and about 4 kB.
"""

import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from aiohttp import web

from promptward.core.call import Reply, Request, Usage
from promptward.core.message import system_message, user_message
from promptward.core.model import Model
from promptward.sandbox.routes import format_at
from promptward.wire.base import Received

CALLS, WARM_UP = 500, 20
PROVIDERS = {
    "/chat/completions": "openai",
    "/responses": "openai-responses",
    "/messages": "anthropic",
}
SYSTEM = system_message("Answer from the policy, and quote its section. " * 85)
REPLY = Reply("Returns are accepted within seven days of delivery. " * 8, usage=Usage(900, 90))


def endpoint() -> None:
    """Serve the one reply in every protocol, and print the base URL."""

    async def answer(request: web.Request) -> web.Response:
        await request.read()
        return web.Response(body=bodies[request.path], content_type="application/json")

    received = Received("m", Request([]), reply_id="1")
    bodies = {f"/v1{p}": format_at(p).encode_reply(received, REPLY).body for p in PROVIDERS}
    application = web.Application()
    application.router.add_post("/{path:.*}", answer)
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(application, sock=listener, print=None)


@contextmanager
def started(folder: str, *arguments: str) -> Iterator[str]:
    """Run a server that ends its first line with its base URL, and give that URL."""
    log = Path(folder, f"{os.urandom(4).hex()}.log")
    with log.open("w") as file:
        process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=file)
    try:
        while "\n" not in log.read_text():
            if process.poll() is not None:
                sys.exit(f"{arguments} did not start")
            time.sleep(0.05)
        yield log.read_text().splitlines()[0].split()[-1]
    finally:
        process.terminate()
        process.wait()


def milliseconds(connection: http.client.HTTPConnection, path: str, body: bytes) -> float:
    began = time.perf_counter()
    connection.request("POST", f"/v1{path}", body)
    response = connection.getresponse()
    answer = response.read()
    took = (time.perf_counter() - began) * 1000
    assert response.status == 200, answer
    return took


def added(direct: str, sandbox: str, path: str, stream: bool) -> list[float]:
    """For each request, how much longer it took through the sandbox."""
    straight, through = (http.client.HTTPConnection(urlsplit(u).netloc) for u in (direct, sandbox))
    differences = []
    for number in range(WARM_UP + CALLS):
        request = Request([SYSTEM, user_message(f"{stream} {number}")])
        fields = format_at(path).encode_request(Model("m", stream=stream), request)
        body = json.dumps(fields).encode()
        differences.append(milliseconds(through, path, body) - milliseconds(straight, path, body))
    return differences[WARM_UP:]


def measure(home: str, direct: str, path: str, stream: bool | None) -> tuple[list[float], float]:
    """The added times, and the sandbox's seconds of CPU. With `stream` None, it only starts."""
    before = os.times()
    with started(home, "-m", "promptward", "sandbox", "--port", "0") as sandbox:
        times = [] if stream is None else added(direct, sandbox, path, stream)
    after = os.times()
    user = after.children_user - before.children_user
    return times, user + after.children_system - before.children_system


def main() -> None:
    print("protocol, delivery: added ms at the median and 95th percentile; CPU ms (0 on Windows)")
    with TemporaryDirectory() as home, started(home, os.path.realpath(__file__), "serve") as direct:
        for path, provider in PROVIDERS.items():
            settings = {"model": {"provider": provider, "base_url": direct}}
            Path(home, "promptward.yaml").write_text(json.dumps(settings))
            start_up = min(measure(home, direct, path, None)[1] for _ in range(2))
            for stream, delivery in ((False, "whole"), (True, "streamed")):
                times, seconds = measure(home, direct, path, stream)
                median, high = statistics.median(times), statistics.quantiles(times, n=20)[-1]
                cpu = (seconds - start_up) * 1000 / (WARM_UP + CALLS)
                print(f"{path}, {delivery}: {median:.1f}, {high:.1f}; {cpu:.1f}")


if __name__ == "__main__":
    endpoint() if sys.argv[1:] == ["serve"] else main()
