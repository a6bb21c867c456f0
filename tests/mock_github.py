"""A mock of the part of GitHub's API that the action calls."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

BOT = {"login": "github-actions[bot]", "type": "Bot"}


class MockGitHub(BaseHTTPRequestHandler):
    """The comments of pull request 7, as a workflow's token sees them."""

    def answer(self):
        comments, path = self.server.comments, self.path.removeprefix("/repos/shop/bot/issues/")
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        status, body = 200, {}
        if self.headers["Authorization"] != "Bearer writer" or path == "/user":
            status = 403
        elif page := re.fullmatch(r"7/comments\?per_page=100&page=(\d+)", path):
            body = comments[(int(page[1]) - 1) * 100 :][:100]
        elif (self.command, path) == ("POST", "7/comments"):
            comments.append({"id": len(comments) + 1, "user": BOT} | sent)
        elif self.command == "PATCH":
            comments[int(path.removeprefix("comments/")) - 1] |= sent
        else:
            status = 404
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PATCH = answer


@pytest.fixture
def github():
    with HTTPServer(("127.0.0.1", 0), MockGitHub) as server:
        server.comments = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
