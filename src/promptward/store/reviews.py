"""Reviews: `reviews/<time>.json`, made to be committed.

Each is a file that is written once, so no crash, second writer or merge can damage another.
"""

from datetime import UTC, datetime, timedelta
from os import urandom
from pathlib import Path

import msgspec
from msgspec import structs

from promptward.core.errors import InputError, Where
from promptward.core.grades import Held, holding, standing
from promptward.core.review import Review
from promptward.core.sentence import sentence
from promptward.files.text import read_bytes, shown
from promptward.files.writing import write_whole
from promptward.store.folder import prepare, require_format

FORMAT = 2


class Reviews:
    def __init__(self, store: Path) -> None:
        self._store = store
        self.folder = store / "reviews"
        self._read: dict[Path, tuple[datetime, Review]] = {}

    def history(self) -> list[Review]:
        """Every review that is there now, the oldest first."""
        paths = sorted(self.folder.glob("[!.]*.json"))
        self._read = {path: self._read.get(path) or _read(path) for path in paths}
        return [review for _, review in sorted(self._read.values(), key=lambda entry: entry[0])]

    def held(self) -> Held:
        """Each answer's grades that were neither replaced nor withdrawn."""
        return holding(self.history())

    def standing(self) -> dict[str, Review]:
        """The review that counts for each answer."""
        return standing(self.held())

    def add(self, reviews: list[Review]) -> None:
        """Store reviews, each dated after the others of its answer, whatever the clocks say."""
        after = {review.answer: _moment(review) for review in self.history()}
        prepare(self._store)
        for review in reviews:
            now = datetime.now(UTC)
            if review.answer in after:
                now = max(now, after[review.answer] + timedelta(milliseconds=1))
            after[review.answer] = now
            dated = structs.replace(review, time=now.isoformat(timespec="milliseconds"))
            text = msgspec.json.encode({"format": FORMAT, **msgspec.to_builtins(dated)})
            path = self.folder / f"{now:%Y%m%d-%H%M%S}-{urandom(5).hex()}.json"
            write_whole(path, msgspec.json.format(text) + b"\n", durable=True)


def _moment(review: Review) -> datetime:
    return datetime.fromisoformat(review.time).astimezone(UTC)


def _read(path: Path) -> tuple[datetime, Review]:
    data = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    try:
        require_format(data, FORMAT, path)
        review = msgspec.json.decode(data, type=Review)
        return _moment(review), review
    except ValueError as error:
        problem = sentence(
            "this review is damaged ({error}). Restore it from git, or delete it.", error=error
        )
        raise InputError(problem, Where(shown(path))) from None
