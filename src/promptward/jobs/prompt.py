"""Loading a prompt for use in production code."""

from copy import deepcopy
from threading import Lock
from typing import Any

from promptward.core.call import Request
from promptward.core.prompt import Prompt
from promptward.engine.options import File, open_suite, path_of
from promptward.providers.settings import resolve
from promptward.templates.request import Renderer


class LoadedPrompt:
    """A prompt file for production code: it renders the very requests that the tests send."""

    def __init__(self, prompt: Prompt, variables: dict[str, Any]) -> None:
        model = resolve(prompt.model)
        self.version: str = prompt.version
        self.model: str | None = model.name
        self.base_url: str | None = model.base_url
        self._variables = variables
        self._renderer = Renderer(prompt)
        self._lock = Lock()

    def messages(
        self, input: str, context: str | None = None, **variables: Any
    ) -> list[dict[str, Any]]:
        """The chat messages for one input. Raises InputError for a missing variable."""
        return [dict(message) for message in self._render(input, context, variables).messages]

    def request(self, input: str, context: str | None = None, **variables: Any) -> dict[str, Any]:
        """The whole Chat Completions body: `client.chat.completions.create(**body)`."""
        request = self._render(input, context, variables)
        body: dict[str, Any] = {"model": self.model} if self.model else {}
        body["messages"] = request.messages
        if request.tools:
            body["tools"] = deepcopy(request.tools)
        return body | deepcopy(request.parameters)

    def _render(self, text: str, context: str | None, variables: dict[str, Any]) -> Request:
        given = {"input": text} if context is None else {"input": text, "context": context}
        with self._lock:
            return self._renderer.request(self._variables | variables | given)


def load_prompt(
    path: File | None = None, *, suite: File | None = None, prompt_name: str | None = None
) -> LoadedPrompt:
    """Read a prompt file, or the suite's own, with the suite's model settings and variables."""
    found = open_suite(suite).named(prompt_name)
    prompt = found.prompt(None if path is None else path_of(path))
    return LoadedPrompt(prompt, found.defaults().vars)
