"""The name of a peer group that ews makes. It is also the group's code, in listings and SQL."""

import re
from typing import Final, NamedTuple, Self

WHOLE_SECTOR: Final = "All banks"
SYSTEMIC: Final = {True: "systemic", False: "not systemic"}
SUFFIXES: Final = {"tn": 1e12, "bn": 1e9, "m": 1e6, "k": 1e3, "": 1}
_AMOUNT: Final = r"\d+(?:\.\d+)?(?:tn|bn|m|k|)"
_NAME: Final = re.compile(
    rf"(?:(?P<kind>.+), a|A)ssets (?:under (?P<under>{_AMOUNT})"
    rf"|(?P<lower>{_AMOUNT}) (?:to (?P<upper>{_AMOUNT})|and over))"
)


class SizeGroup(NamedTuple):
    """The banks of one kind whose assets, in single currency units, lie between two amounts."""

    kind: str
    lower: float | None = None
    upper: float | None = None

    @property
    def name(self) -> str:
        assets = "Assets" if self.kind == WHOLE_SECTOR else f"{self.kind}, assets"
        if self.lower and self.upper:
            return f"{assets} {_short(self.lower)} to {_short(self.upper)}"
        if self.lower:
            return f"{assets} {_short(self.lower)} and over"
        return f"{assets} under {_short(self.upper)}" if self.upper else self.kind

    @classmethod
    def named(cls, name: str) -> Self:
        if not (parts := _NAME.fullmatch(name)):
            return cls(name)
        upper = parts["under"] or parts["upper"]
        return cls(parts["kind"] or WHOLE_SECTOR, _amount(parts["lower"]), _amount(upper))


def _short(amount: float) -> str:
    suffix = next((suffix for suffix, size in SUFFIXES.items() if amount >= size), "")
    return f"{amount / SUFFIXES[suffix]:g}{suffix}"


def _amount(short: str | None) -> float | None:
    if not short:
        return None
    digits = short.rstrip("tbnmk")
    return float(digits) * SUFFIXES[short.removeprefix(digits)]
