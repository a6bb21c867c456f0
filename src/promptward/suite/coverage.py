"""What the suite file asks of its cases as groups: `categories` and `mix`."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct, structs

from promptward.core.case import Case
from promptward.core.errors import nearest
from promptward.core.sentence import sentence
from promptward.core.text import fold
from promptward.files.nodes import Map, place
from promptward.suite.case_files import Notice

Grade = Annotated[int, Meta(ge=1, le=2)]
Weight = Annotated[float, Meta(ge=0)]


class Category(Struct, frozen=True):
    """Settings for every case of a category that does not set its own."""

    critical: bool = False
    min_grade: Grade | None = None

    def applied(self, critical: bool | None, min_grade: int | None) -> tuple[bool, int]:
        """`critical` and `min_grade` for a case that sets these; what the case says comes first."""
        if critical and not self.critical:
            return True, min_grade or 2
        critical = self.critical if critical is None else critical
        return critical, min_grade or self.min_grade or (2 if critical else 1)


def unused_categories(written: object, cases: list[Case]) -> Iterator[Notice]:
    """A notice for each entry of `categories` that no case has."""
    if not isinstance(written, Map):
        return
    names = {fold(case.category): case.category for case in cases}
    for name in written:
        if fold(name) not in names:
            hint = (
                sentence(' Did you mean "{match}"?', match=match)
                if (match := nearest(name, names.values()))
                else ""
            )
            where = place(written, name, written.where)
            yield Notice(
                sentence('no case has the category "{name}".{hint}', name=name, hint=hint), where
            )


class Mix(Struct, frozen=True):
    """The wanted share of each kind of case, as percentages, fractions or any other weights."""

    standard: Weight = 0
    boundary: Weight = 0
    perturbed: Weight = 0
    adversarial: Weight = 0

    def __post_init__(self) -> None:
        if not any(structs.astuple(self)):
            raise ValueError("give at least one kind a share.")

    def shares(self) -> dict[str, float]:
        total = sum(structs.astuple(self))
        return {kind: weight / total for kind, weight in structs.asdict(self).items()}


DEFAULT_MIX = Mix(standard=50, boundary=20, perturbed=20, adversarial=10)
