"""The user's own function as a check."""

import inspect
import math
from functools import partial
from numbers import Real
from typing import Annotated, Any, Self

from promptward.checks.base import (
    HOLDS,
    Check,
    Context,
    Finding,
    Setup,
    Text,
    about,
    fails,
    higher,
    shown,
)
from promptward.checks.pinning import RUNNING_PIN, pinned
from promptward.core.errors import InputError, SampleError
from promptward.core.model import Positive
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import excerpt
from promptward.user_code.calling import PATIENCE, call_function
from promptward.user_code.loading import load, pin


class Python(Check, frozen=True):
    """Your function, plain or async, accepts the answer.

    It gets the answer's text first, and `case` and `trace` if it has parameters of those names.
    It returns `True`, `False`, a score where higher is better, or a pair of one of those and a
    reason. A failed `assert` fails the check; any other exception or result is an error.
    The module is looked for beside the file that names it.
    """

    shorthand = "function"
    example = "python: shop_checks:total_adds_up"
    needs = "code"
    tightening = {"min_score": higher}

    function: Annotated[Text, about("`module:function`.")]
    args: Annotated[dict[str, Any], about("More keyword arguments for the function.")] = {}
    timeout: Annotated[Positive, about("Seconds after which no result is an error.")] = PATIENCE
    min_score: Annotated[
        float | None, about("The least score that passes. By default, any above 0.")
    ] = None

    def prepared(self, setup: Setup) -> Self:
        try:
            code = pin(self.function, setup.folder)
            function = load(self.function, code)
            inspect.signature(function).bind("", **self._keywords(function, None, None))
        except InputError as error:
            raise ValueError(error.message) from None
        except TypeError as error:
            raise ValueError(
                sentence(
                    "{function} cannot be called with an answer: {error}.",
                    function=self.function,
                    error=error,
                )
            ) from None
        return pinned(self, code)

    def _keywords(self, function: Any, case: object, trace: object) -> dict[str, Any]:
        named = list(inspect.signature(function).parameters)[1:]
        offered = {"case": case, "trace": trace}
        return {name: value for name, value in offered.items() if name in named} | self.args

    async def check(self, trace: Trace, context: Context) -> Finding:
        function = load(self.function, RUNNING_PIN.get())
        keywords = self._keywords(function, context.case, trace)
        try:
            result = await call_function(partial(function, trace.output, **keywords), self.timeout)
        except AssertionError as error:
            result = False, str(error)
        except Exception as error:
            problem = sentence(
                "{function} raised {type}: {error}",
                function=self.function,
                type=type(error).__name__,
                error=error,
            )
            raise SampleError("check", problem) from None
        match result:
            case True | (True, str()):
                return HOLDS
            case (False, str(reason)) if reason:
                return fails(reason)
            case False | (False, str()):
                found = shown(trace.output)
                return fails(
                    sentence(
                        "expected {function} to accept the answer; found {found}",
                        function=self.function,
                        found=found,
                    )
                )
            case (Real() as score, str(reason)) if math.isfinite(score):
                return self._scored(float(score), reason)
            case Real() as score if math.isfinite(score):
                return self._scored(float(score), "")
        raise SampleError(
            "check",
            sentence(
                "{function} returned {value}, not True, False, a score or (passed, reason)",
                function=self.function,
                value=excerpt(repr(result)),
            ),
        )

    def _scored(self, score: float, reason: str) -> Finding:
        if score > 0 if self.min_score is None else score >= self.min_score:
            return Finding("pass", reason, score)
        too_low = sentence("expected a higher score; found {score:g}", score=score)
        return Finding("fail", reason or too_low, score)
