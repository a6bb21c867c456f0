"""Dify's releases, and the DSL version that each writes."""

import re
from dataclasses import dataclass

from promptward.core.errors import InputError

Version = tuple[int, ...]

# The first and the last release of each DSL version.
_RELEASES = {
    "0.1.0": ("0.6.0", "0.6.16"),
    "0.1.1": ("0.7.0", "0.7.3"),
    "0.1.2": ("0.8.0", "0.10.2"),
    "0.1.3": ("0.11.0", "0.12.1"),
    "0.1.4": ("0.13.0", "0.14.1"),
    "0.1.5": ("0.14.2", "1.2.0"),
    "0.2.0": ("1.3.0", "1.3.1"),
    "0.3.0": ("1.4.0", "1.6.0"),
    "0.3.1": ("1.7.0", "1.7.2"),
    "0.4.0": ("1.8.0", "1.9.2"),
    "0.5.0": ("1.10.0", "1.12.1"),
    "0.6.0": ("1.13.0", "1.15.0"),
    "0.7.0": ("1.16.0", "1.18.0"),
}
NEWEST_DSL = list(_RELEASES)[-1]

_NUMBER = r"v?(\d{1,6})\.(\d{1,6})(?:\.(\d{1,6}))?(?:[-+.]?[a-z][\w.]*)?"


def version(written: str) -> Version:
    """Empty if `written` is no version."""
    found = re.fullmatch(_NUMBER, written.strip().lower())
    return tuple(int(part or 0) for part in found.groups()) if found else ()


@dataclass(frozen=True)
class Server:
    """The Dify that is to run an export: one release, or any that writes one DSL version."""

    dsl: str
    first: Version
    last: Version
    name: str


def writing(dsl: str) -> Server | None:
    known = next((key for key in _RELEASES if version(key) == version(dsl)), None)
    if not known:
        return None
    first, last = _RELEASES[known]
    return Server(known, version(first), version(last), f"DSL {known} (Dify {first} to {last})")


def find_server(written: str) -> Server:
    """A number that could be both is a DSL version, unless `dify-` comes first."""
    kind, number = re.findall(r"^(dify|dsl|)[-: ]?(.*)", written.strip().lower())[0]
    if kind != "dify" and (server := writing(number)):
        return server
    release = version(number)
    begun = [dsl for dsl, (first, _) in _RELEASES.items() if version(first) <= release]
    oldest, newest = _RELEASES["0.1.0"][0], _RELEASES[NEWEST_DSL][1]
    if kind == "dsl" or not begun or release[:2] > version(newest)[:2]:
        raise InputError(
            f'unknown version "{written}". Give a Dify release from {oldest} to {newest}, '
            f"or a DSL version: {', '.join(_RELEASES)}."
        )
    return Server(begun[-1], release, release, f"Dify {'.'.join(map(str, release))}")
