"""How often something must occur: the options that `contains` and `regex` share."""

from typing import Annotated, Self

from promptward.checks.base import Check, Size, Sought, about
from promptward.core.sentence import sentence


class Counting(Check, frozen=True, kw_only=True):
    """A check that may bound how often it finds each thing."""

    count: Annotated[Size | None, about("Each occurs exactly this many times.")] = None
    min_count: Annotated[Size | None, about("Each occurs at least this many times.")] = None
    max_count: Annotated[
        Size | None, about("Each occurs at most this many times; it may be absent.")
    ] = None

    def __post_init__(self) -> None:
        if self.count is not None and (self.min_count, self.max_count) != (None, None):
            raise ValueError('give "count", or "min_count" and "max_count", not both.')
        if self.max_count is not None and (self.min_count or 0) > self.max_count:
            raise ValueError(
                sentence(
                    '"min_count" {min_count} is above "max_count" {max_count}.',
                    min_count=self.min_count,
                    max_count=self.max_count,
                )
            )

    def at_least_as_strict_as(self, old: Self) -> bool:
        # Telling letter case apart finds fewer occurrences, which helps under a ceiling.
        has_ceiling = (old.count, old.max_count) != (None, None)
        if has_ceiling and self.tells_case() != old.tells_case():
            return False
        return super().at_least_as_strict_as(old)

    def tells_case(self) -> bool:
        return bool(getattr(self, "case_sensitive", False))

    @property
    def counts(self) -> bool:
        """Whether any bound is set."""
        return (self.count, self.min_count, self.max_count) != (None, None, None)

    def counted(self, text: str, spans: list[tuple[int, int]]) -> Sought:
        """How one text fares that was found in these places."""
        if not spans:
            wanted = not self.counts or self.miscount(0)
            return Sought(text, "missing" if wanted else "absent")
        return Sought(text, "miscounted" if self.miscount(len(spans)) else "found", spans)

    def miscount(self, found: int) -> str | None:
        """Say how `found` is out of bounds, as "at least 2 times; found 1"; else None."""
        if self.count is not None and found != self.count:
            return sentence(
                "exactly {count:,} time{s}; found {found}", count=self.count, found=found
            )
        if self.min_count is not None and found < self.min_count:
            return sentence(
                "at least {count:,} time{s}; found {found}", count=self.min_count, found=found
            )
        if self.max_count is not None and found > self.max_count:
            return sentence(
                "at most {count:,} time{s}; found {found}", count=self.max_count, found=found
            )
        return None
