"""Dify's releases, and what facts.toml says of each."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from promptward.core.errors import InputError
from promptward.core.sentence import sentence

VersionNumber = tuple[int, ...]

FACTS = tomllib.loads(Path(__file__).with_name("facts.toml").read_text(encoding="utf-8"))
NODES, _RELEASES = FACTS["nodes"], FACTS["releases"]
NEWEST_DSL = list(_RELEASES)[-1]

_NUMBER = r"v?(\d{1,6})\.(\d{1,6})(?:\.(\d{1,6}))?(?:[-+.]?[a-z][\w.]*)?"


def version(written: str) -> VersionNumber:
    """Return a version's three numbers, or () if `written` is not a version."""
    found = re.fullmatch(_NUMBER, written.strip().lower())
    return tuple(int(part or 0) for part in found.groups()) if found else ()


@dataclass(frozen=True)
class DifyServer:
    """The Dify that is to run an export: one release, or any that writes one DSL version."""

    dsl: str
    first: VersionNumber
    last: VersionNumber
    name: str


def writing(dsl: str) -> DifyServer | None:
    """Return the releases that write a DSL version, or None if it is not known."""
    for known, (first, last) in _RELEASES.items():
        if version(known) == version(dsl):
            name = sentence(
                "DSL {known} (Dify {first} to {last})", known=known, first=first, last=last
            )
            return DifyServer(known, version(first), version(last), name)
    return None


def find_server(written: str) -> DifyServer:
    """Read a DSL version or a release. One that could be both needs `dify-` to be a release."""
    kind, number = re.findall(r"^(dify|dsl|)[-: ]?(.*)", written.strip().lower())[0]
    if kind != "dify" and (server := writing(number)):
        return server
    release = version(number)
    begun = [dsl for dsl, (first, _) in _RELEASES.items() if version(first) <= release]
    oldest, newest = _RELEASES["0.1.0"][0], _RELEASES[NEWEST_DSL][1]
    if kind == "dsl" or not begun or release[:2] > version(newest)[:2]:
        raise InputError(
            sentence(
                'unknown version "{written}". Give a Dify release from {oldest} to {newest}, '
                "or a DSL version: {releases}.",
                written=written,
                oldest=oldest,
                newest=newest,
                releases=", ".join(_RELEASES),
            )
        )
    return DifyServer(begun[-1], release, release, f"Dify {'.'.join(map(str, release))}")
