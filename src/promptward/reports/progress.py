"""Progress on standard error: a bar on a terminal, an occasional plain line elsewhere."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from promptward.core.sentence import sentence
from promptward.locale import words_on

_SECONDS_A_LINE = 5.0


@contextmanager
def progress_display() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty() or os.environ.get("CI"):
        yield _Lines()
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (
        words_on(sys.stderr).say("Sampling"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, needed: bar.update(task, completed=done, total=needed)


class _Lines:
    def __init__(self) -> None:
        self._began = self._last = time.monotonic()

    def __call__(self, done: int, needed: int) -> None:
        if (now := time.monotonic()) - self._last >= _SECONDS_A_LINE:
            self._last = now
            line = sentence(
                "{done:,} of {needed:,} samples after {seconds:.0f} s",
                done=done,
                needed=needed,
                seconds=now - self._began,
            )
            print(words_on(sys.stderr).translate(line), file=sys.stderr, flush=True)
