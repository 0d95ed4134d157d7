"""Which kinds of filing a listing is asked for."""

from collections.abc import Collection, Mapping
from datetime import date

import pandas as pd

from ews.domain import filing_kinds
from ews.domain.filing_kinds import MAIN_RETURN, Basis, FilingKind
from ews.domain.periods import period_of
from ews.domain.phrases import listed
from ews.errors import EwsError, NotFoundError
from ews.language.recorded import did_you_mean
from ews.sector.bases import without_solo_filings
from ews.sector.merge import KEY


def kinds_asked_for(
    available: Collection[FilingKind], basis: str | None, return_name: str | None
) -> list[FilingKind]:
    """Return the one kind or, without a basis, the solo and any consolidated one.

    Without a name it is of the main return, or of the only one that is loaded.
    """
    if basis not in (None, *Basis):
        raise EwsError(f"The basis is solo or consolidated, and not {basis!r}.")
    names = sorted({each.return_name for each in available})
    usual = names[0] if len(names) == 1 else MAIN_RETURN
    name = filing_kinds.return_name(return_name or usual)
    if name not in (*names, MAIN_RETURN, filing_kinds.INTERIM_RETURN):
        filed, hint = listed(names) or "none", did_you_mean(name, names)
        raise NotFoundError(f"No filing is of the return {name!r}.{hint} Those loaded: {filed}.")
    solo, consolidated = (FilingKind(each.value, name) for each in Basis)
    if basis:
        return [FilingKind(str(basis), name)]
    return [solo, consolidated] if consolidated in available else [solo]


def period_asked_for(
    period: str | None, kind: FilingKind, available: Mapping[FilingKind, Collection[date]]
) -> date | None:
    """A day names its month, unless the return has a filing of that very day. None is any."""
    if period is None or period == "all":
        return None
    day = date.fromisoformat(period)
    of_return = (days for each, days in available.items() if each.return_name == kind.return_name)
    return day if any(day in days for days in of_return) else period_of(day)


def side_by_side(by_kind: Mapping[FilingKind, pd.DataFrame]) -> pd.DataFrame:
    """Add to the solo rows the consolidated ones of banks that have none, with a column `basis`."""
    solo, *others = by_kind.values()
    if not others:
        return solo
    consolidated = others[0][others[0]["bank_id"].isin(without_solo_filings(solo, others[0]))]
    if consolidated.empty:
        return solo
    both = [
        solo.assign(basis=Basis.SOLO.value),
        consolidated.assign(basis=Basis.CONSOLIDATED.value),
    ]
    return pd.concat(both).sort_values(KEY, ignore_index=True)
