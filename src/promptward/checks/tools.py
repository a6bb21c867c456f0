"""The check on which tools were called, and how."""

from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Self

from msgspec import Struct, structs

from promptward.checks.base import HOLDS, Check, Context, Finding, Setup, Text, about, fails
from promptward.core.arguments import arguments_of, as_text, described, differences
from promptward.core.call import ToolCall
from promptward.core.errors import SampleError, nearest
from promptward.core.sample import Trace
from promptward.core.sentence import sentence
from promptward.core.text import excerpt, listed
from promptward.files.nodes import plain


class Wanted(Struct, frozen=True, omit_defaults=True):
    """A call that the answer must make."""

    shorthand: ClassVar[str] = "name"

    name: Text
    args: dict[str, object] = {}

    def fits(self, call: ToolCall) -> bool:
        return call.name == self.name and not self.differences(call)

    def differences(self, call: ToolCall) -> list[str]:
        return list(differences(self.args, arguments_of(call) or {}))

    def __str__(self) -> str:
        return f"{self.name}({excerpt(as_text(self.args))})" if self.args else self.name


class Tools(Check, frozen=True):
    """These tools were called, in this order, with at least these arguments.

    Other calls may come between them unless `forbid` names their tool; `tools: []` allows none.
    Every call must be to a tool that was offered, with arguments that fit its `parameters`.
    """

    shorthand = "calls"
    example = "tools: [{name: get_order, args: {id: A1001}}]"
    title = "Right tool calls"
    basis = "tool calls"
    wants_text = True

    calls: Annotated[list[Wanted] | None, about("Each a name, or `name` and `args`.")] = None
    ordered: Annotated[bool, about("`false` accepts the calls in any order.")] = True
    forbid: Annotated[
        list[Text], about('Tools that get no call beyond those listed. `"*"` is a wildcard.')
    ] = []
    valid: Annotated[bool, about("`false` leaves out the test against `parameters`.")] = True

    def __post_init__(self) -> None:
        if self.calls is None and not self.forbid and not self.valid:
            raise ValueError('this would check nothing. List calls, or give "forbid".')
        if any(call.name.lower() in ("true", "false") for call in self.calls or []):
            raise ValueError('list the calls. For none, write "tools: []".')

    def prepared(self, setup: Setup) -> Self:
        typed = [Wanted(call.name, plain(call.args, as_typed=True)) for call in self.calls or []]
        return structs.replace(self, calls=typed) if typed else self

    def misspelt_tool(self, offered: Collection[str], unanswered: list[str]) -> str:
        """Find a misspelt name under `forbid`, with which the check could never fail."""
        wanted = [call.name for call in self.calls or []]
        free = []
        for tool in unanswered:
            if tool not in wanted and not any(fnmatchcase(tool, name) for name in self.forbid):
                free.append(tool)
        for name in self.forbid:
            if name not in offered and (match := nearest(name, free, cutoff=0.9)):
                return sentence(
                    '"forbid" names "{name}", but the prompt\'s tool is "{match}".',
                    name=name,
                    match=match,
                )
        return ""

    async def check(self, trace: Trace, context: Context) -> Finding:
        problem = next(self._problems(trace), None)
        return fails(problem) if problem else HOLDS

    def faulty_calls(self, trace: Trace) -> list[int]:
        made, wanted = trace.tool_calls, self.calls or []
        taken = _assigned(wanted, made)
        unmet = {want.name for number, want in enumerate(wanted) if number not in taken.values()}
        return [
            index
            for index, call in enumerate(made)
            if (self.valid and any(_invalid([call], trace)))
            or (index not in taken and (call.name in unmet or self._forbids(call)))
        ]

    def _forbids(self, call: ToolCall) -> bool:
        """Whether the call may not be made beyond those that are listed."""
        forbidden = ["*"] if self.calls == [] and not self.forbid else self.forbid
        return any(fnmatchcase(call.name, pattern) for pattern in forbidden)

    def _problems(self, trace: Trace) -> Iterator[str]:
        made, wanted = trace.tool_calls, self.calls or []
        if self.valid:
            yield from _invalid(made, trace)
        taken = _assigned(wanted, made)
        spare = [call for index, call in enumerate(made) if index not in taken]
        for number, want in enumerate(wanted):
            if number not in taken.values():
                yield _missing(want, spare, made)
        remaining = iter(made)
        if self.ordered and not all(any(map(want.fits, remaining)) for want in wanted):
            yield sentence(
                "expected the order {wanted}; found {made}",
                wanted=_names(wanted),
                made=_names(made),
            )
        for call in spare:
            if self._forbids(call):
                if any(want.name == call.name for want in wanted):
                    yield sentence(
                        "expected no further call to {tool}; found {call}",
                        tool=call.name,
                        call=described(call),
                    )
                else:
                    yield sentence(
                        "expected no call to {tool}; found {call}",
                        tool=call.name,
                        call=described(call),
                    )


def _assigned(wanted: list[Wanted], made: list[ToolCall]) -> dict[int, int]:
    """For as many wanted calls as can be, a made call of its own: {made: wanted}."""
    fitting = []  # for each wanted call, the indexes of the made calls that fit it
    for want in wanted:
        fitting.append([index for index, call in enumerate(made) if want.fits(call)])
    taken: dict[int, int] = {}

    def assign(number: int, tried: set[int]) -> bool:
        for index in sorted(fitting[number], key=taken.__contains__):
            if index not in tried:
                tried.add(index)
                if index not in taken or assign(taken[index], tried):
                    taken[index] = number
                    return True
        return False

    for number in range(len(wanted)):
        assign(number, set())
    return taken


def _missing(want: Wanted, spare: list[ToolCall], made: list[ToolCall]) -> str:
    if near := [want.differences(call) for call in spare if call.name == want.name]:
        return sentence(
            "expected {tool}; found a call where {problems}",
            tool=want,
            problems=listed(min(near, key=len), 3),
        )
    return sentence(
        "expected a call to {tool}; found {found}", tool=want, found=_names(made) or "no call"
    )


def _names(calls: list[Wanted] | list[ToolCall]) -> str:
    return listed([call.name for call in calls], 8)


def _invalid(made: list[ToolCall], trace: Trace) -> Iterator[str]:
    offered = {
        tool["function"]["name"]: tool["function"].get("parameters")
        for call in trace.calls
        for tool in call.request.tools
        if "function" in tool
    }
    for call in made:
        if (arguments := arguments_of(call)) is None:
            yield sentence(
                "expected a JSON object as arguments; found {call}", call=described(call)
            )
        elif offered and call.name not in offered:
            yield sentence(
                "expected one of the tools offered ({tools}); found {tool}",
                tools=listed(list(offered)),
                tool=call.name,
            )
        elif (schema := offered.get(call.name)) and (found := _misfits(call, schema, arguments)):
            yield sentence(
                "expected arguments that fit {tool}'s parameters; found {problems}",
                tool=call.name,
                problems=listed(found, 3),
            )


def _misfits(call: ToolCall, schema: dict[str, Any], arguments: dict[str, Any]) -> list[str]:
    from promptward.checks.json_schema import misfits

    try:
        return misfits(schema, arguments)
    except ValueError as error:
        raise SampleError(
            "check", sentence("the parameters of {tool}: {error}", tool=call.name, error=error)
        ) from None
