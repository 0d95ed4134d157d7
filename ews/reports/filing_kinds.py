"""Kinds of filing in words."""

from datetime import date
from typing import Final

from ews.domain.filing_kinds import Basis, FilingKind
from ews.domain.phrases import mid_sentence
from ews.language import later, tr
from ews.language.recorded import localised, recorded

# Any other name of a return stays as the supervisor wrote it.
USUAL_RETURNS: Final = (later("interim"), later("daily"), later("weekly"), later("monthly"))


def say_kind(kind: FilingKind) -> str:
    """Write "solo filing", "weekly return" or "consolidated weekly return"."""
    return localised(recorded_kind(kind))


def recorded_kind(kind: FilingKind) -> str:
    is_solo = kind.basis == Basis.SOLO
    if kind.is_main:
        return recorded("solo filing") if is_solo else recorded("consolidated filing")
    message = later("{name} return") if is_solo else later("consolidated {name} return")
    return recorded(message, name=_name_of_return(kind))


def recorded_kinds(kind: FilingKind) -> str:
    is_solo = kind.basis == Basis.SOLO
    if kind.is_main:
        return recorded("solo filings") if is_solo else recorded("consolidated filings")
    message = later("{name} returns") if is_solo else later("consolidated {name} returns")
    return recorded(message, name=_name_of_return(kind))


def _name_of_return(kind: FilingKind) -> str:
    name = kind.return_name.removesuffix(" return")
    return recorded(name) if name in USUAL_RETURNS else name


def say_in(kind: FilingKind, sentence: str, period: date | None = None) -> str:
    values = {"kind_of_filing": say_kind(kind), "sentence": mid_sentence(sentence)}
    if period:
        return tr("In its {kind_of_filing} of {period}, {sentence}", period=period, **values)
    return tr("In its {kind_of_filing}, {sentence}", **values)
