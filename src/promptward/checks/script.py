"""An assertion in Python or JavaScript, called as promptfoo calls it."""

import math
import re
from contextlib import suppress
from os.path import abspath
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import structs

from promptward.checks.base import Check, Context, Finding, Setup, Text, about, fails, higher
from promptward.checks.json import as_json
from promptward.checks.script_process import Returned, ScriptLanguage, Snippet, run_piece
from promptward.core.case import skip_reason
from promptward.core.digest import digest
from promptward.core.errors import InputError, SampleError
from promptward.core.message import message_text
from promptward.core.model import Positive
from promptward.core.sample import Trace
from promptward.core.sentence import message_of, sentence
from promptward.files.text import locate, read_text, shown
from promptward.user_code.calling import PATIENCE

_FILE = re.compile(r"file://(.+?)(?::(\w+))?")


class Script(Check, frozen=True):
    """Python or JavaScript over `output` and `context` accepts the answer, as in promptfoo.

    The code is an expression, a function's body, or `file://path:function`. It gives a boolean, a
    score, or `pass` with `score` and `reason`. If it throws, the check fails; if it cannot be
    loaded, that is an error. Each answer starts a process, and JavaScript needs Node.js.
    """

    example = 'script: {javascript: output.split(" ").length < 50}'
    needs = "code"
    tightening = {"min_score": higher}

    python: Annotated[Text | None, about("The code, if it is Python.")] = None
    javascript: Annotated[Text | None, about("The code, if it is JavaScript.")] = None
    transforms: Annotated[list[Text], about("JavaScript that rewrites `output` first.")] = []
    output: Annotated[
        Literal["text", "json", "tool_calls"],
        about("What `output` is where the reply has one: its parsed JSON, or its tool calls."),
    ] = "text"
    context: Annotated[dict[str, Any], about("Keys for `context`, such as `vars`.")] = {}
    min_score: Annotated[
        float | None, about("The least score that passes. By default, any above 0.")
    ] = None
    negated: Annotated[bool, about("The code must reject the answer.")] = False
    disabled: Annotated[bool, about("Skip the check. An import sets it on unread code.")] = False
    timeout: Annotated[Positive, about("Seconds after which no result is an error.")] = PATIENCE
    files: Annotated[str, about("Set by promptward: a digest of the code's files.")] = ""

    def __post_init__(self) -> None:
        if bool(self.python) == bool(self.javascript):
            raise ValueError(sentence('give either "python" or "javascript".'))

    def prepared(self, setup: Setup) -> Self:
        def located(code: str) -> str:
            if not (named := _FILE.fullmatch(code.strip())):
                return code
            path = Path(abspath(locate(setup.folder, named[1])))  # noqa: PTH100 - follows no link
            return f"file://{shown(path)}" + (f":{named[2]}" if named[2] else "")

        found = structs.replace(
            self,
            python=self.python and located(self.python),
            javascript=self.javascript and located(self.javascript),
            transforms=[located(code) for code in self.transforms],
        )
        try:
            return structs.replace(found, files=found._files_now())
        except InputError as error:
            raise ValueError(message_of(error)) from None

    def _steps(self) -> list[tuple[ScriptLanguage, str]]:
        steps: list[tuple[ScriptLanguage, str]] = [("javascript", code) for code in self.transforms]
        last: ScriptLanguage = "python" if self.python else "javascript"
        return [*steps, (last, self.python or self.javascript or "")]

    def _files_now(self) -> str:
        named = filter(None, (_FILE.fullmatch(code.strip()) for _, code in self._steps()))
        texts = [read_text(Path(each[1])) for each in named]
        return digest(texts)[:12] if texts else ""

    async def check(self, trace: Trace, context: Context) -> Finding:
        if self.disabled:
            unread = sentence('the script is disabled. Read it, then delete "disabled: true"')
            return Finding("skip", skip_reason(unread))
        known: dict[str, Any] = {"vars": context.case.variables(), "prompt": _prompt(trace)}
        known |= self.context
        known["test"] = {"vars": known["vars"]} | known.get("test", {})
        if self._files_now() != self.files:  # a stored run's check cannot be run as it was
            raise SampleError("check", sentence("the script's file has changed"))
        returned = Returned(self._output(trace))
        for language, code in self._steps():
            returned = await run_piece(language, _piece(code, returned.value, known), self.timeout)
            if returned.raised:
                return fails(sentence("the script threw {error}", error=returned.raised))
        return self._finding(returned.value)

    def _output(self, trace: Trace) -> Any:
        if self.output == "tool_calls" and trace.reply.tool_calls:
            message = trace.reply.message()
            return message if trace.output else message["tool_calls"]
        if self.output == "json":
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(trace.output)
        return trace.output

    def _finding(self, value: Any) -> Finding:
        if isinstance(value, str):  # Python assertions may return their result as text
            with suppress(msgspec.DecodeError):
                value = msgspec.json.decode(value if "{" in value else value.lower())
        result = value if isinstance(value, dict) else {"score": value}
        passed, score = result.get("pass", result.get("pass_")), result.get("score")
        if isinstance(value, bool):
            passed, score = value, None
        scored = isinstance(score, int | float) and math.isfinite(score)
        if not isinstance(passed, bool) and (isinstance(value, dict) or not scored):
            problem = sentence(
                "the script gave {value}, not a boolean, a score or a result", value=as_json(value)
            )
            raise SampleError("check", problem)
        number = float(score or 0) if scored else None
        if number is not None and self.min_score is not None:
            passed = passed is not False and number >= self.min_score
        elif passed is None:
            passed = (number or 0) > 0
        reason = str(result.get("reason") or "")
        if self.negated:
            passed, number = not passed, None
        if passed:
            return Finding("pass", reason, number)
        gave = sentence("the script gave {value}", value=as_json(value))
        return Finding("fail", reason or gave, number)


def _piece(code: str, output: Any, context: dict[str, Any]) -> Snippet:
    if named := _FILE.fullmatch(code.strip()):
        return Snippet(
            output, context, file=str(Path(named[1]).absolute()), function=named[2] or ""
        )
    return Snippet(output, context, code)


def _prompt(trace: Trace) -> str:
    """What was sent: the one message's text, or all the messages as JSON."""
    sent = trace.messages[:-1]
    return message_text(sent[0]) if len(sent) == 1 else msgspec.json.encode(sent).decode()
