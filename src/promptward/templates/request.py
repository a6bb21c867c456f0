"""A prompt and an input as the request that a model receives."""

from collections.abc import Mapping
from typing import Any

import msgspec

from promptward.core.call import Request
from promptward.core.errors import InputError
from promptward.core.message import Message, system_message, text_message, user_message
from promptward.core.prompt import Prompt, PromptScript
from promptward.templates.jinja import Templates

_SYSTEM, _USER = "<system>", "<user>"


class Renderer:
    """Renders one prompt for any number of inputs. Not for sharing between threads."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt
        self._system = system_message("")  # the latest, of which like requests share one copy
        user = {_USER: prompt.user} if prompt.user else {}
        lines = prompt.script.named() if prompt.script else {}
        self._spring = self._chat = None
        if prompt.script and prompt.script.fits:
            from promptward.templates.chat import Chat

            self._chat = Chat(prompt, prompt.script)
        elif prompt.system.syntax != "jinja":
            from promptward.templates.spring_ai import SpringTemplate

            self._spring = SpringTemplate(prompt.system)
        system = {} if self._spring else {_SYSTEM: prompt.system}
        self._templates = Templates({} if self._chat else prompt.includes | system | user | lines)
        self.variables: set[str] = (self._chat or self._spring or self._templates).variables
        self._tools = [
            {"type": "function", "function": msgspec.to_builtins(tool)} for tool in prompt.tools
        ]
        self._parameters = prompt.model.parameters()
        if prompt.schema is not None:
            shape = {"name": "output", "schema": prompt.schema}
            self._parameters.setdefault(
                "response_format", {"type": "json_schema", "json_schema": shape}
            )

    def request(self, variables: Mapping[str, Any]) -> Request:
        """`variables` holds `input` and `context`, where the case has them, and the case's own."""
        if self._chat:
            said = [text_message(role, text) for role, text in self._chat.messages(variables)]
            return Request(said, self._tools, self._parameters)
        if script := self._prompt.script:
            return Request(
                self._scripted(script, variables), self._tools, self._parameters, script.plugin
            )
        if self._spring:
            system = self._spring.render(variables)
        else:
            system = self._templates.render(_SYSTEM, variables).strip()
        text = self._user_text(variables)
        if not text and "input" not in variables:  # providers refuse an empty message
            system, text = "", system
        if system != self._system["content"]:
            self._system = system_message(system)
        messages = [self._system, user_message(text)] if system else [user_message(text)]
        return Request(messages, self._tools, self._parameters)

    def _scripted(self, script: PromptScript, variables: Mapping[str, Any]) -> list[Message]:
        between = zip((line.role for line in script.lines), script.named(), strict=True)
        names = [("system", _SYSTEM), *between, *([("user", _USER)] if self._prompt.user else [])]
        texts = [(role, self._templates.render(name, variables)) for role, name in names]
        if not (messages := [text_message(role, text) for role, text in texts if text]):
            raise InputError("every message is empty.", self._prompt.system.where)
        return messages

    def _user_text(self, variables: Mapping[str, Any]) -> str:
        text: str = variables.get("input", "")
        if self._prompt.user:
            text = self._templates.render(_USER, variables)
        if variables.get("context") and "context" not in self.variables:
            return f"{variables['context']}\n\n{text}"
        return text
