"""Groups: named sets of cases, each with its own mode, model and caps."""

import re
from typing import Annotated

from msgspec import Meta

from promptward.core.call import Mode
from promptward.core.errors import InputError, Where, unknown
from promptward.core.model import Model
from promptward.core.money import Caps
from promptward.core.sentence import sentence
from promptward.core.text import fold
from promptward.core.traffic import PRODUCTION
from promptward.suite.selection import Selection


class Group(Selection, frozen=True, omit_defaults=True):
    """With no key that selects, every case. A flag stands over what the group sets."""

    cases: list[str] = []  # some of the suite's case files
    mode: Mode | None = None
    model: Model | None = None
    budget: str | None = None
    max_calls: Annotated[int, Meta(ge=0)] | None = None

    def __post_init__(self) -> None:
        Caps(self.budget)
        if self.failed:
            raise ValueError('a group holds the same cases every time, so it takes no "failed".')

    def patterns(self, key: str) -> list[str]:
        if key != "file":
            return Selection.patterns(self, key)
        return [re.sub(r"^(\.+/)+|/$|\*\*/", "", path.replace("\\", "/")) for path in self.cases]


def find_group(groups: dict[str, Group], name: str, where: Where) -> tuple[str, Group]:
    """The group's name as the suite file spells it, and the group."""
    found = name if name in groups else next((n for n in groups if fold(n) == fold(name)), None)
    if found is None:
        raise InputError(unknown("group", name, groups), where)
    if not re.fullmatch(r"[\w-]{1,40}", found):  # it becomes part of a file's name
        raise InputError(
            sentence(
                'name the group "{found}" with up to 40 letters, digits, - or _.', found=found
            ),
            where,
        )
    if found == PRODUCTION:
        raise InputError(
            sentence(
                'runs of shadow are the group "{found}". Give yours another name.', found=found
            ),
            where,
        )
    return found, groups[found]
