"""Waivers: a person's approval of one thing that would otherwise stop a change."""

from typing import Literal

from msgspec import Struct

ConcessionKind = Literal["regression", "removal", "loosening"]


class Concession(Struct, frozen=True, omit_defaults=True):
    """One thing that stops a change unless it is waived.

    A regression names a case and a check, and a removal names a case. A loosening names a check or
    a setting of a case, or a setting of the gate, and says exactly how it changed. A loss side by
    side, or a collapse, is a regression with no case, whose change identifies the two versions.
    """

    accepts: ConcessionKind
    case: str = ""
    check: str = ""
    setting: str = ""
    change: str = ""  # such as "2 → 3"

    @property
    def name(self) -> str:
        """Such as "refund (contains)", "refund", "pairwise" or "gate.max_minor"."""
        if not self.case:
            return self.check or f"gate.{self.setting}"
        part = self.check or self.setting
        return f"{self.case} ({part})" if part else self.case


class Waiver(Concession, frozen=True, omit_defaults=True, kw_only=True):
    """A concession that someone approved. Dates are in UTC, written as 2030-01-31."""

    reason: str
    author: str
    date: str = ""
    until: str = ""  # the last day on which it holds; empty if it never expires

    @property
    def concession(self) -> Concession:
        return Concession(self.accepts, self.case, self.check, self.setting, self.change)

    def expired(self, today: str) -> bool:
        return bool(self.until) and self.until < today


class WaiverUse(Struct, frozen=True):
    """What became of a waiver in one comparison."""

    waiver: Waiver
    status: Literal["applied", "expired", "unused"]
