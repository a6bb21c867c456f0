"""A program in any language: the input on standard input, the answer on standard output."""

import os
import re
import shutil
from typing import Annotated, ClassVar

import msgspec
from msgspec import Meta

from promptward.core.case import Case
from promptward.core.errors import InputError
from promptward.core.sentence import sentence
from promptward.core.text import quote
from promptward.files.text import locate
from promptward.targets.application import (
    Answer,
    Application,
    Connection,
    CrashError,
    Harness,
    Question,
    read_answer,
)
from promptward.targets.process import Process
from promptward.transport.surrogates import whole_characters

_PLACEHOLDER = re.compile(r"\{\{\s*(input|context|prompt|question|query)\s*\}\}")


class Command(Application, frozen=True):
    """A program that is started for each answer, in the suite's folder, with no shell."""

    shorthand: ClassVar[str] = "run"

    run: Annotated[list[str], Meta(min_length=1)]
    json: bool = False
    env: dict[str, str] = {}

    def __post_init__(self) -> None:
        if found := next(filter(None, map(_PLACEHOLDER.search, self.run)), None):
            raise ValueError(
                sentence(
                    "{found} is not filled in: the input comes on standard input.", found=found[0]
                )
            )

    def connect(self, harness: Harness) -> Connection:
        return _Runs(self, harness)


def find_program(name: str, harness: Harness) -> str:
    """A program's full path, from the suite's folder if `name` is a path, else from PATH."""
    is_path = "/" in name or "\\" in name
    if found := shutil.which(locate(harness.folder, name).absolute() if is_path else name):
        return os.fspath(found)
    if locate(harness.folder, name).is_file():
        advice = sentence(
            "Make it executable and write ./{name}, or name what runs it",
            name=name.removeprefix("./"),
        )
        raise InputError(
            sentence(
                '"{name}" cannot be run. {advice}, as in [node, app.js].', name=name, advice=advice
            ),
            harness.where,
        )
    hint = sentence(" Write a command as a list, such as [node, app.js].") if " " in name else ""
    raise InputError(
        sentence('there is no program "{name}".{hint}', name=name, hint=hint), harness.where
    )


class _Runs(Connection):
    def __init__(self, settings: Command, harness: Harness) -> None:
        self._settings = settings
        self._harness = harness
        self._command = [find_program(settings.run[0], harness), *settings.run[1:]]

    def prepare(self, case: Case) -> None:
        if case.only_vars and not self._settings.json:
            problem = sentence('a case with no "input" needs "json: true" beside "run".')
            raise InputError(problem, self._harness.where)
        if (case.history or case.converses) and not self._settings.json:
            problem = sentence(
                'the command must be given the conversation. Set "json: true" beside "run".'
            )
            raise InputError(problem, self._harness.where)
        if case.images and not self._settings.json:
            problem = sentence(
                'the command must be given the images. Set "json: true" beside "run".'
            )
            raise InputError(problem, self._harness.where)

    async def ask(self, question: Question) -> Answer:
        as_json = self._settings.json
        fields = question.fields(with_context=as_json)
        printed = await self._run(
            msgspec.json.encode(fields) if as_json else fields["input"].encode(), question
        )
        try:
            text = printed.decode("utf-8-sig").replace("\r\n", "\n").removesuffix("\n")
        except UnicodeDecodeError:
            raise CrashError("what it printed is not UTF-8") from None
        if not as_json:
            return Answer(text)
        try:
            return read_answer(msgspec.json.decode(whole_characters(text.encode())))
        except (msgspec.DecodeError, RecursionError):
            raise CrashError(
                sentence("it printed {text}, not one JSON value", text=quote(text))
            ) from None

    async def _run(self, given: bytes, question: Question) -> bytes:
        sandbox = await self._harness.sandbox(0)
        door = sandbox.open_door()
        door.visit = question.visit
        process = await Process.start(self._command, self._harness, self._settings.env, door)
        try:
            process.send(given, last=True)
            return await process.output(question.visit.limit(self._settings.timeout))
        finally:
            sandbox.close_door(door)
            await process.end()
