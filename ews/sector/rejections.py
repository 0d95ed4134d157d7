"""Setting rows and files aside once each, and closing them when something better arrives."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import date

import pandas as pd

from ews.domain.loads import InputFile, Load, SetAside, SetAsideChange, SetAsideRow
from ews.domain.vocabulary import JUMP, REFUSED, UNMAPPED, SetAsideStatus
from ews.filings.delivery import Delivery
from ews.sector.admission import available_on
from ews.sector.merge import KEY

# For each bank and period that a delivery has, whether it has the balance sheet.
_Filed = dict[tuple[str, date], bool]


def rows_to_set_aside(delivery: Delivery, load: Load, publication_lag_days: int) -> list[SetAside]:
    """Only a rejected filing is held against its bank, and only a filing can be accepted."""
    is_filing = delivery.kind == "filings"
    return [
        SetAside(
            cause=each.cause,
            message=each.message,
            available_on=available_on(
                each.period or load.loaded_on, load.loaded_on, publication_lag_days
            ),
            file_load_id=load.load_id,
            file_row=each.row,
            file_column=each.column,
            bank_id=each.bank_id if is_filing and each.cause != UNMAPPED else None,
            bank_name=each.bank_name,
            unmapped_id=each.bank_id if each.cause == UNMAPPED else None,
            period=each.period,
            figures=dict(each.values) if is_filing and each.values else None,
        )
        for each in delivery.rejections
    ]


def after_delivery(
    delivery: Delivery, file: InputFile, rejected: Sequence[SetAside], stored: Sequence[SetAsideRow]
) -> list[SetAsideChange]:
    """Close the open rows that a file makes good, and add those that were never on the list."""
    repeated = {_identity(row, file.sha256) for row in rejected}
    candidates = [
        row
        for row in stored
        if row.is_open and row.cause != JUMP and _identity(row, row.sha256) not in repeated
    ]
    filed = _filed(delivery) if any(row.bank_id for row in candidates) else {}
    made_good = [row for row in candidates if _is_made_good(row, file, filed)]
    known = {_identity(row, row.sha256) for row in stored}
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


def as_filings(rows: Iterable[SetAsideRow], own_ids: Mapping[str, str]) -> pd.DataFrame:
    """Turn set-aside rows back into a delivery's. One that was at fault keeps that as a caveat."""
    filings = pd.DataFrame(
        {
            "bank_id": own_ids[row.unmapped_id] if row.unmapped_id else row.bank_id,
            "period": pd.Timestamp(str(row.period)),
            "bank_name": row.bank_name,
            "caveat": None if row.cause == UNMAPPED else f"Accepted by an analyst. {row.message}",
            "row": row.file_row,
            **(row.figures or {}),
        }
        for row in rows
    )
    return filings.astype({"bank_name": "str", "caveat": "str"}).drop_duplicates(KEY, keep="last")


def _identity(row: SetAside, sha256: str | None) -> Hashable:
    """Return what two rows share if they are the same, whichever files they came in."""
    # A row that names no filing is known only by its place in its file.
    place = None if row.bank_id and row.period else (sha256, row.file_row)
    figures = frozenset((row.figures or {}).items())
    return place, row.bank_id, row.unmapped_id, row.period, row.cause, row.message, figures


def _filed(delivery: Delivery) -> _Filed:
    if delivery.kind != "filings" or delivery.rows.empty:
        return {}
    rows = delivery.rows.reindex(columns=[*KEY, "total_assets"])
    keys = zip(rows["bank_id"].tolist(), rows["period"].dt.date, strict=True)
    return dict(zip(keys, rows["total_assets"].notna(), strict=True))


def _is_made_good(row: SetAsideRow, file: InputFile, filed: _Filed) -> bool:
    if row.sha256 == file.sha256:
        return True
    if row.bank_id is None or row.period is None:
        return row.cause != UNMAPPED and row.file == file.name
    if (row.bank_id, row.period) not in filed:
        return False
    # An income statement alone does not make good a balance sheet.
    return filed[row.bank_id, row.period] or "total_assets" not in (row.figures or {})
