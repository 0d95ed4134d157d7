"""Kinds of filing in words."""

from datetime import date
from typing import Final

from ews.domain.filing_kinds import Basis, FilingKind
from ews.domain.phrases import mid_sentence
from ews.language import later, tr

# Any other name of a return stays as the supervisor wrote it.
USUAL_RETURNS: Final = (later("interim"), later("daily"), later("weekly"), later("monthly"))


def say_kind(kind: FilingKind) -> str:
    """Write "solo filing", "weekly return" or "consolidated weekly return"."""
    is_solo = kind.basis == Basis.SOLO
    if kind.is_main:
        return tr("solo filing") if is_solo else tr("consolidated filing")
    name = kind.return_name.removesuffix(" return")
    name = tr(name) if name in USUAL_RETURNS else name
    return (
        tr("{name} return", name=name) if is_solo else tr("consolidated {name} return", name=name)
    )


def say_in(kind: FilingKind, sentence: str, period: date | None = None) -> str:
    values = {"kind_of_filing": say_kind(kind), "sentence": mid_sentence(sentence)}
    if period:
        return tr("In its {kind_of_filing} of {period}, {sentence}", period=period, **values)
    return tr("In its {kind_of_filing}, {sentence}", **values)
