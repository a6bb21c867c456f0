"""Where profiles differ, and whether that was declared as intended."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from promptward.core.errors import NOWHERE, Where
from promptward.core.inspection import Remark
from promptward.core.text import listed
from promptward.integrations.spring.documents import relaxed

_AROUND, _SHOWN = 12, 44


class Setting(Struct, frozen=True):
    value: str
    where: Where


class Profile(Struct, frozen=True):
    """What the application gets when it is started with one profile."""

    name: str
    active: list[str]  # with included profiles and a group's members
    prompts: dict[str, Setting]
    options: dict[str, Setting]

    def setting(self, name: str) -> Setting | None:
        return self.prompts.get(name) or self.options.get(name)


class Difference(Struct, frozen=True):
    name: str  # a prompt's key or an option's name
    values: dict[str, str | None]  # by profile
    intended: bool


def differences(profiles: list[Profile], intended: Sequence[str]) -> list[Difference]:
    found = []
    for name in dict.fromkeys(name for each in profiles for name in each.prompts | each.options):
        settings = {profile.name: profile.setting(name) for profile in profiles}
        values = {profile: own.value if own else None for profile, own in settings.items()}
        if len(set(values.values())) > 1:
            bound = _bound(name, profiles, intended)
            found.append(Difference(name, values, len({values[each.name] for each in bound}) < 2))
    return found


def _bound(name: str, profiles: list[Profile], intended: Sequence[str]) -> list[Profile]:
    """The profiles that have to agree on the setting."""
    return [each for each in profiles if not any(_covers(d, each, name) for d in intended)]


def _covers(declaration: str, profile: Profile, name: str) -> bool:
    who, _, what = declaration.rpartition(":")
    names = [name.rpartition(":")[2], *["prompt"] * (name in profile.prompts)]
    return fnmatchcase(profile.name, who or "*") and any(
        fnmatchcase(relaxed(each), relaxed(what.strip())) for each in names
    )


def undeclared(
    found: list[Difference], profiles: list[Profile], intended: Sequence[str]
) -> Iterator[Remark]:
    for difference in (each for each in found if not each.intended):
        name, groups = difference.name, dict[str | None, list[Profile]]()
        for profile in _bound(name, profiles, intended):
            groups.setdefault(difference.values[profile.name], []).append(profile)
        odd = min(reversed(groups.values()), key=len)[0]
        shared = len(os.path.commonprefix([value for value in groups if value is not None]))  # noqa: RUF071
        sides = "; ".join(
            f"{_from(value, shared)} in {listed([profile.name for profile in holders])}"
            for value, holders in groups.items()
        )
        short = "prompt" if name.startswith(("classpath", "file:")) else name
        message = f"{sides}. If that is meant, pass --intended {odd.name}:{short}."
        setting = odd.setting(name) or next(filter(None, (p.setting(name) for p in profiles)))
        yield Remark("profiles-differ", message, setting.where, name)


def _from(value: str | None, differs_at: int) -> str:
    """The part of a value where it parts from the others."""
    if value is None:
        return "not set"
    start = max(0, differs_at - _AROUND) if len(value) > _SHOWN else 0
    part = value[start : start + _SHOWN].replace("\n", "\\n")
    return f'"{"…" * bool(start)}{part}{"…" * (len(value) > start + _SHOWN)}"'


def idle(
    found: list[Difference], profiles: list[Profile], intended: Sequence[str]
) -> Iterator[Remark]:
    for declared in intended:
        if not any(_covers(declared, each, it.name) for it in found for each in profiles):
            yield Remark("idle-declaration", f'--intended "{declared}" covers nothing.', NOWHERE)
