"""What a tool call gets back."""

import inspect
from functools import partial
from pathlib import Path
from typing import Any

from promptward.core.arguments import arguments_of, as_text, differences
from promptward.core.call import ToolCall
from promptward.core.case import Case
from promptward.core.conversation import ANY_TOOL, tool_error
from promptward.core.errors import SampleError
from promptward.core.sentence import sentence
from promptward.user_code.calling import PATIENCE, call_function
from promptward.user_code.loading import load, pin_made_in


async def tool_result(call: ToolCall, case: Case) -> str:
    """What the case gives back to a call; an error, as from a real tool, if it foresaw none."""
    arguments, results = arguments_of(call), case.tool_results
    if arguments is None:
        return tool_error("the arguments are not a JSON object")
    for result in [*results.get(call.name, []), *results.get(ANY_TOOL, [])]:
        if not any(differences(result.args, arguments)):
            return await _ask(result.python, arguments, case) if result.python else result.content
    return tool_error(f"{call.name} has no result for these arguments")


async def _ask(reference: str, arguments: dict[str, Any], case: Case) -> str:
    function = load(reference, pin_made_in(reference, Path(case.where.file).parent))
    try:
        inspect.signature(function).bind(**arguments)
    except TypeError as error:
        return tool_error(str(error))
    try:
        value = await call_function(partial(function, **arguments), PATIENCE)
        return value if isinstance(value, str) else as_text(value)
    except Exception as error:
        raise SampleError(
            "tool",
            sentence(
                "{reference} failed: {type}: {error}",
                reference=reference,
                type=type(error).__name__,
                error=error,
            ),
        ) from None
