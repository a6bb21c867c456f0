"""Carrying out several of the gate's searches side by side, a round of samples at a time."""

from collections.abc import Awaitable, Callable, Generator, Sequence
from typing import TypeVar

from promptward.engine.session import Session

Asked = TypeVar("Asked")
Answer = TypeVar("Answer")
Found = TypeVar("Found")


async def side_by_side(
    session: Session,
    searches: Sequence[Generator[list[Asked], list[Answer], Found]],
    take: Callable[[int, Asked], Awaitable[Answer]],
) -> list[Found]:
    """`take` is given the number of a search and one thing that it asked for."""
    found: dict[int, Found] = {}
    answers: dict[int, list[Answer]] = {number: [] for number in range(len(searches))}
    while answers:
        asked: list[tuple[int, Asked]] = []
        for number, answered in answers.items():
            search = searches[number]
            try:
                asked += [
                    (number, a) for a in (search.send(answered) if answered else next(search))
                ]
            except StopIteration as stop:
                found[number] = stop.value
        taken = await session.each(lambda item: take(*item), asked)
        answers = {}
        for (number, _), answer in zip(asked, taken, strict=True):
            answers.setdefault(number, []).append(answer)
    return [found[number] for number in range(len(searches))]
