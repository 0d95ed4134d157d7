"""Setting rows and files aside once each, and closing them when something better arrives."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from datetime import date

import pandas as pd
from msgspec import structs

from ews.domain.filing_kinds import FilingKind
from ews.domain.loads import InputFile, Load, SetAside, SetAsideChange, SetAsideRow
from ews.domain.periods import is_slip_in_year
from ews.domain.vocabulary import (
    DATE_AT_FAULT,
    JUMP,
    REFUSED,
    STRAY,
    TIED,
    UNMAPPED,
    SetAsideStatus,
)
from ews.filings.delivery import Delivery, Rejection
from ews.sector.admission import available_on
from ews.sector.files import FileHistory
from ews.sector.merge import WHOLE_KEY, filings_named
from ews.sector.twins import corrected_twins
from ews.settings import Settings

# By bank, for each filing that a delivery has, whether it has the balance sheet.
_Filed = dict[str, dict[tuple[date, FilingKind], bool]]


def rows_to_set_aside(delivery: Delivery, load: Load, settings: Settings) -> list[SetAside]:
    """Only a rejected filing is held against its bank, and only a filing can be accepted."""
    rows = [filing_to_set_aside(each, load, settings) for each in delivery.rejections]
    if delivery.kind == "filings":
        return rows
    return [structs.replace(row, bank_id=None, figures=None) for row in rows]


def filing_to_set_aside(rejection: Rejection, load: Load, settings: Settings) -> SetAside:
    is_unmapped = rejection.cause == UNMAPPED
    # A date that is in doubt does not say when its row was published.
    period = None if rejection.cause == STRAY else rejection.period
    lag_days = settings.lag_days_of(rejection.kind.return_name)
    return SetAside(
        cause=rejection.cause,
        message=rejection.message,
        available_on=available_on(period or load.loaded_on, load.loaded_on, lag_days),
        file_load_id=load.load_id,
        file_row=rejection.row,
        file_column=rejection.column,
        bank_id=None if is_unmapped else rejection.bank_id,
        bank_name=rejection.bank_name,
        unmapped_id=rejection.bank_id if is_unmapped else None,
        period=rejection.period,
        basis=rejection.kind.basis,
        return_name=rejection.kind.return_name,
        figures=dict(rejection.values) if rejection.values else None,
    )


def after_delivery(
    delivery: Delivery,
    load: Load,
    rejected: Sequence[SetAside],
    stored: Sequence[SetAsideRow],
    files: FileHistory,
    *,
    new_versions: Sequence[tuple[FilingKind, pd.DataFrame]] = (),
    filers: Collection[str] = (),
) -> list[SetAsideChange]:
    """Close the open rows that a file makes good, and add those that were never on the list.

    `new_versions` were stored from it. `filers` are the banks with any filing in use.
    """
    if not stored:
        return list(rejected)
    file, recency = load.file, files.recency(load.load_id)
    repeated = {_identity(row, file.sha256) for row in rejected}
    candidates = [
        row
        for row in stored
        if row.is_open
        and row.cause != JUMP
        and _identity(row, row.sha256) not in repeated
        # An older file, which may only be read again, does not mend a newer one.
        and (row.sha256 == file.sha256 or files.recency(row.file_load_id) < recency)
    ]
    filed = _filed(delivery) if any(row.bank_id or row.figures for row in candidates) else {}
    twins = corrected_twins(candidates, new_versions, filers)
    made_good = [
        row for row in candidates if row.set_aside_id in twins or _is_made_good(row, file, filed)
    ]
    known = {
        _identity(row, row.sha256)
        for row in stored
        if not files.loads[row.file_load_id].is_withdrawn
    }
    return [
        *(row.closing(SetAsideStatus.SUPERSEDED) for row in made_good),
        *(row for row in rejected if _identity(row, file.sha256) not in known),
    ]


def after_refusal(load: Load, message: str, earlier: Iterable[SetAsideRow]) -> list[SetAsideChange]:
    """Set a whole file aside in place of its earlier refusals, unless the cause is the same."""
    of_this_content = [
        row
        for row in earlier
        if row.sha256 == load.file.sha256 and row.status is not SetAsideStatus.SUPERSEDED
    ]
    if any(row.message == message for row in of_this_content):
        return []
    return [
        *(row.closing(SetAsideStatus.SUPERSEDED) for row in of_this_content if row.is_open),
        SetAside(
            cause=REFUSED, message=message, available_on=load.loaded_on, file_load_id=load.load_id
        ),
    ]


def after_withdrawal(
    load_ids: Collection[int],
    stored: Sequence[SetAsideRow],
    files: FileHistory,
    *,
    by: str,
    reason: str,
) -> list[SetAsideChange]:
    """Close the open rows of some withdrawn loads, and open anew those that they had made good.

    Jumps are left to their review.
    """
    changes: list[SetAsideChange] = []
    for row in (row for row in stored if row.cause != JUMP):
        if row.file_load_id in load_ids and row.is_open:
            changes.append(row.closing(SetAsideStatus.DISMISSED, by=by, reason=reason))
        elif (
            row.status is SetAsideStatus.SUPERSEDED
            and row.closed_load_id in load_ids
            and not files.loads[row.file_load_id].is_withdrawn
        ):
            changes.append(row.reopened())
    return changes


def as_filings(rows: Iterable[SetAsideRow], own_ids: Mapping[str, str]) -> pd.DataFrame:
    """Turn set-aside rows back into a delivery's. One that was at fault keeps that as a caveat."""
    filings = pd.DataFrame(
        {
            "bank_id": own_ids[row.unmapped_id] if row.unmapped_id else row.bank_id,
            "period": pd.Timestamp(str(row.period)),
            "bank_name": row.bank_name,
            "caveat": None
            if row.cause in (UNMAPPED, TIED)
            else "Accepted by an analyst. " + row.message,
            "row": row.file_row,
            **row.kind._asdict(),
            **(row.figures or {}),
        }
        for row in rows
    )
    return filings.astype({"bank_name": "str", "caveat": "str"}).drop_duplicates(
        WHOLE_KEY, keep="last"
    )


def _identity(row: SetAside, sha256: str | None) -> Hashable:
    """Return what two rows share if they are the same, whichever files they came in."""
    # A row that names no filing is known only by its place in its file.
    place = None if row.bank_id and row.period else (sha256, row.file_row)
    figures = frozenset((row.figures or {}).items())
    return place, row.filing, row.unmapped_id, row.cause, row.message, figures


def _filed(delivery: Delivery) -> _Filed:
    if delivery.kind != "filings" or delivery.rows.empty:
        return {}
    has_assets = delivery.rows.reindex(columns=["total_assets"])["total_assets"].notna()
    filed: _Filed = {}
    for (bank_id, day, kind), has in zip(filings_named(delivery.rows), has_assets, strict=True):
        filed.setdefault(bank_id, {})[day, kind] = has
    return filed


def _is_of_another(row: SetAsideRow, filed: _Filed) -> bool:
    """Every bank may send its form under the same name. Only a twin then mends one with no id."""
    return len(filed) == 1 and bool(row.figures) and row.bank_id not in filed


def _is_made_good(row: SetAsideRow, file: InputFile, filed: _Filed) -> bool:
    if row.sha256 == file.sha256:
        return True
    if row.bank_id is None or row.period is None:
        return row.cause != UNMAPPED and row.file == file.name and not _is_of_another(row, filed)
    of_bank = filed.get(row.bank_id, {})
    if (has_assets := of_bank.get((row.period, row.kind))) is None:
        days = (day for day, kind in of_bank if kind == row.kind)
        return row.cause in DATE_AT_FAULT and any(is_slip_in_year(row.period, e) for e in days)
    # An income statement alone does not make good a balance sheet.
    return has_assets or "total_assets" not in (row.figures or {})
