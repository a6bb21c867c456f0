"""Trying a template in a process of its own, where it can be stopped.

The engine counts steps and the text that it makes. It does not count printing or comparing a list
that holds another many times over, nor the depth of one expression, and nothing can interrupt it.
"""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path

from promptward.core.errors import InputError, Where
from promptward.core.sentence import sentence

MAX_SECONDS = 3
MAX_MEMORY = 256 * 2**20

_TAG = re.compile(
    r"""\{[{%]((?:[^"'%}]++|"(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?|[%}](?!\}))*+)""", re.DOTALL
)
_BUILDS = re.compile(
    r"[*{]|\b(?:set|with|macro|recursive|range|batch|slice|format)\b|^[-+\s]*+for\b[^\[(]*+[\[(]"
)
_METHOD = re.compile(r"\.\w+\(\)")
_LONG_TAG, _MANY_BRANCHES = 1000, 100
_BEGUN = b"begun"


def computes(text: str) -> bool:
    """Whether it builds values. Filling in, choosing and looping over a variable do not."""
    tags = _TAG.findall(text)
    return text.count("elif") > _MANY_BRANCHES or any(
        len(tag) > _LONG_TAG or _BUILDS.search(_METHOD.sub("", tag)) for tag in set(tags)
    )


def require_end(module: str, given: object, where: Where) -> None:
    """Raise InputError if `module` runs away with `given`, which it reads as JSON."""
    if runs_away(module, json.dumps(given, default=str).encode()):
        problem = sentence(
            "the template needs more than {max_seconds} s or {max_memory} MiB, or nests too deep.",
            max_seconds=MAX_SECONDS,
            max_memory=MAX_MEMORY // 2**20,
        )
        raise InputError(problem, where)


def runs_away(module: str, given: bytes) -> bool:
    """Whether `module`, run with `given` as its input, dies after it has called `confine`."""
    import subprocess

    if not Path(sys.executable or "").name.lower().startswith("python"):  # embedded in a server
        return False
    # Elsewhere the limit is on processor time, which a busy machine does not use up.
    patience = 2 * MAX_SECONDS if sys.platform == "win32" else 120
    command = [sys.executable, "-P", "-m", module]
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=patience)
    except subprocess.TimeoutExpired as late:
        return late.stdout == _BEGUN
    except OSError:
        return False
    return done.stdout == _BEGUN and done.returncode != 0


def confine() -> None:
    """Put the limits on this process."""
    if sys.platform != "win32":
        import resource

        for kind, most in (
            (resource.RLIMIT_CORE, 0),
            (resource.RLIMIT_CPU, MAX_SECONDS),
            (resource.RLIMIT_DATA, MAX_MEMORY),
        ):
            with suppress(ValueError, OSError):  # it is lower already
                resource.setrlimit(kind, (most, most))
    sys.stdout.buffer.write(_BEGUN)
    sys.stdout.flush()
