"""The prompt that an application's recorded requests have in common."""

import re
from collections import Counter
from pathlib import Path

from promptward.core.errors import InputError, Where
from promptward.core.message import is_instruction, message_text
from promptward.core.sentence import sentence
from promptward.files.text import shown
from promptward.jobs.mutate.lessons import CHINESE, ENGLISH
from promptward.store.recordings import Recordings

_REQUESTS_READ = 500  # of each model
_DRAFTING = tuple(lesson.task.partition("{")[0] for lesson in (ENGLISH, CHINESE))


def recorded_prompt(store: Path) -> tuple[str, list[str]]:
    """The commonest system message as a template, and warnings of what it leaves out.

    A line that at most half of its requests hold is taken for data, such as a retrieved passage.
    """
    by_opening: dict[str, list[list[str]]] = {}
    for text in _instructions(store):
        lines = text.splitlines()
        by_opening.setdefault(re.sub(r"\d", "", lines[0])[:20], []).append(lines)
    requests = max(by_opening.values(), key=len, default=[])
    counts = Counter(line for lines in requests for line in set(lines))

    def shared_part(lines: list[str]) -> str:
        return "\n".join(line for line in lines if 2 * counts[line] > len(requests))

    text = max(map(shared_part, requests), key=len, default="").strip()
    if not text:
        problem = sentence(
            "no system message is recorded here. Name a prompt file, or a store such as "
            ".promptward after running the application against `promptward sandbox`."
        )
        raise InputError(problem, Where(shown(store)))
    warning = sentence(
        "The prompt is a copy of what {count:,} of {total:,} recorded requests share, without "
        'their tools or settings. To test the application itself, name it as "target".',
        count=len(requests),
        total=sum(map(len, by_opening.values())),
    )
    return re.sub(r"\{[{%#]", r'{{ "\g<0>" }}', text) + "\n", [warning]


def _instructions(store: Path) -> list[str]:
    recordings = Recordings(store)
    texts = (
        "\n".join(map(message_text, filter(is_instruction, request.messages))).strip()
        for source in recordings.sources()
        if source.role == "model"
        for request in recordings.requests(source, _REQUESTS_READ)
    )
    return [text for text in texts if text and not text.startswith(_DRAFTING)]
