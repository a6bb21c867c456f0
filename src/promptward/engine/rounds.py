"""Carrying out several of the gate's searches together, a round of samples at a time."""

from collections.abc import Awaitable, Callable, Generator, Sequence
from typing import TypeVar

from promptward.engine.session import Session

Asked = TypeVar("Asked")
Answer = TypeVar("Answer")
Found = TypeVar("Found")


async def run_searches(
    session: Session,
    searches: Sequence[Generator[list[Asked], list[Answer], Found]],
    take: Callable[[int, Asked], Awaitable[Answer]],
) -> list[Found]:
    """Run all `searches` to their ends, and return their results in order.

    `take` is given the index of a search and one thing that it asked for, and returns the answer.
    """
    found: dict[int, Found] = {}
    answers: dict[int, list[Answer]] = {number: [] for number in range(len(searches))}
    while answers:
        asked: list[tuple[int, Asked]] = []
        for number, answered in answers.items():
            search = searches[number]
            try:
                wants = search.send(answered) if answered else next(search)
            except StopIteration as stop:
                found[number] = stop.value
            else:
                asked += [(number, want) for want in wants]
        taken = await session.each(lambda item: take(*item), asked)
        answers = {}
        for (number, _), answer in zip(asked, taken, strict=True):
            answers.setdefault(number, []).append(answer)
    return [found[number] for number in range(len(searches))]
