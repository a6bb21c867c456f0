"""The check on values inside a JSON answer."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Self

from msgspec import structs

from promptward.checks.base import HOLDS, Check, Context, Finding, Setup, about, fails, higher, more
from promptward.checks.json import AllowFence, as_json, read_json
from promptward.checks.reading import visible
from promptward.core.arguments import same_value
from promptward.core.sample import Trace
from promptward.core.sentence import joined, sentence
from promptward.files.nodes import plain

_STEP = re.compile(r"""\[(-?\d{1,9}|\*)\]|\["([^"]*)"\]|\['([^']*)'\]|\.([^.\[\]]+)""")
_INDEX = re.compile(r"-?\d{1,9}")
_MISSING = object()
_SHOWN = 3


def _steps(path: str) -> list[str]:
    rest = path[1:] if path == "$" or path.startswith(("$.", "$[")) else path
    rest = rest if rest.startswith((".", "[")) or path == "$" else f".{rest}"
    if _STEP.sub("", rest):
        raise ValueError(sentence('"{path}" is not a path such as order.items[0].sku.', path=path))
    return ["".join(groups) for groups in _STEP.findall(rest)]


def _follow(node: Any, steps: list[str], trail: str = "") -> Iterator[tuple[str, Any]]:
    """Each place that `steps` lead to, with its value or _MISSING."""
    if not steps:
        yield trail.removeprefix(".") or "$", node
        return
    step, *rest = steps
    if isinstance(node, list) and step == "*" and node:
        for index, item in enumerate(node):
            yield from _follow(item, rest, f"{trail}[{index}]")
    elif step == "*" or (isinstance(node, list) and _INDEX.fullmatch(step)):
        inside = step != "*" and -len(node) <= int(step) < len(node)
        yield from _follow(node[int(step)] if inside else _MISSING, rest, f"{trail}[{step}]")
    else:
        child = node.get(step, _MISSING) if isinstance(node, dict) else _MISSING
        yield from _follow(child, rest, f"{trail}.{step}")


def _as_seen(value: Any) -> Any:
    """A text without invisible characters and with a plain minus. Other values are unchanged."""
    return visible(value).replace("\u2212", "-") if isinstance(value, str) else value


class Fields(Check, frozen=True):
    """The answer is JSON with these values at these paths.

    Paths look like `order.items[0].sku`, `items[-1]`, `items[*].currency` (every item, and at
    least one) or `["a.b"]`. A mapping matches an object that has at least its keys; a list matches
    item by item. `5` matches `"5"`, though `7` is not `007`: use `schema` to hold types.
    """

    shorthand = "by_path"
    example = "fields: {intent: refund, order.id: '007'}"
    title = "Right field values"
    wants_text = True
    tightening = {"by_path": more, "case_sensitive": higher}

    by_path: Annotated[dict[str, object], about("The value wanted at each path.")]
    case_sensitive: Annotated[bool, about("Tell upper from lower case in values.")] = False
    allow_fence: AllowFence = False

    def __post_init__(self) -> None:
        if not self.by_path:
            raise ValueError('name a path and its value, such as "intent: refund".')
        for path in self.by_path:
            _steps(path)

    def prepared(self, setup: Setup) -> Self:
        return structs.replace(self, by_path=plain(self.by_path, as_typed=True))

    async def check(self, trace: Trace, context: Context) -> Finding:
        data, finding = read_json(trace, self.allow_fence)
        if finding is not HOLDS:
            return finding
        problems = []
        for path, wanted in self.by_path.items():
            for place, found in _follow(data, _steps(path)):
                if not self._same(wanted, found):
                    said = (
                        sentence("no such field in {data}", data=as_json(data))
                        if found is _MISSING
                        else as_json(found)
                    )
                    problems.append(
                        sentence(
                            "expected {place} to be {wanted}; found {found}",
                            place=place,
                            wanted=as_json(wanted),
                            found=said,
                        )
                    )
        rest = (
            [sentence("{count} more differ", count=len(problems) - _SHOWN)]
            if len(problems) > _SHOWN
            else []
        )
        return fails(joined(". ", problems[:_SHOWN] + rest)) if problems else HOLDS

    def _same(self, wanted: Any, found: Any) -> bool:
        if isinstance(wanted, dict):
            return isinstance(found, dict) and all(
                self._same(value, found.get(key, _MISSING)) for key, value in wanted.items()
            )
        if isinstance(wanted, list):
            alike = isinstance(found, list) and len(found) == len(wanted)
            return alike and all(map(self._same, wanted, found))
        if found is _MISSING:
            return False
        return same_value(_as_seen(wanted), _as_seen(found), self.case_sensitive)
