"""Setting rows and files aside once each, and closing them when something better arrives."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ews.domain.vocabulary import JUMP, REFUSED, UNMAPPED, SetAsideStatus
from ews.filings.delivery import Delivery, Rejection
from ews.sector.merge import KEY
from ews.store.database import Connection
from ews.store.filings.loads import Load
from ews.store.filings.set_aside import Row, add_set_aside, close_set_aside, list_set_aside
from ews.store.filings.versions import figures_of

# Two set-aside rows that agree in these are the same, whichever file they came in.
IDENTITY = ("bank_id", "unmapped_id", "period", "cause", "message", "figures")


def under_own_ids(delivery: Delivery, mapping: Mapping[str, str]) -> Delivery:
    """Replace another scheme's ids. Rows with no mapping yet are set aside to wait for it."""
    prefix = f"{delivery.id_scheme}:"
    bank_ids = (prefix + delivery.rows["bank_id"]).map(mapping).astype("str")
    unmapped = delivery.rows[bank_ids.isna()]
    waiting = [
        Rejection(
            UNMAPPED,
            f"No bank is known as {prefix}{row.bank_id}. The row waits for a register that lists"
            " this among a bank's other_ids.",
            row=row.row,
            bank_id=prefix + row.bank_id,
            period=row.period.date(),
            values=figures,
        )
        for row, figures in zip(unmapped.itertuples(), figures_of(unmapped), strict=True)
    ]
    rejected = [
        replace(each, bank_id=mapping.get(f"{prefix}{each.bank_id}"))
        for each in delivery.rejections
    ]
    rows = delivery.rows.assign(bank_id=bank_ids).dropna(subset="bank_id")
    return replace(delivery, rows=rows.drop_duplicates(KEY), rejections=rejected + waiting)


def with_rejections(delivery: Delivery, more: list[Rejection]) -> Delivery:
    """Move rows that were read as good to those set aside."""
    if not more:
        return delivery
    filings = [(each.bank_id, pd.Timestamp(str(each.period))) for each in more]
    rows = delivery.rows[~pd.MultiIndex.from_frame(delivery.rows[KEY]).isin(filings)]
    return replace(delivery, rows=rows, rejections=delivery.rejections + more)


def as_row(rejection: Rejection, kind: str) -> dict[str, Any]:
    """Only a rejected filing is held against its bank, and only a filing can be accepted."""
    is_waiting = rejection.cause == UNMAPPED
    return {
        "file_row": rejection.row,
        "file_column": rejection.column,
        "bank_id": rejection.bank_id if kind == "filings" and not is_waiting else None,
        "bank_name": rejection.bank_name,
        "unmapped_id": rejection.bank_id if is_waiting else None,
        "period": rejection.period,
        "cause": rejection.cause,
        "message": rejection.message,
        "figures": dict(rejection.values) if kind == "filings" and rejection.values else None,
    }


def as_filings(rows: Sequence[Row], mapping: Mapping[str, str]) -> pd.DataFrame:
    """Turn set-aside rows back into the rows of a delivery."""
    filings = pd.DataFrame(
        {
            "bank_id": row.bank_id or mapping[row.unmapped_id],
            "period": pd.Timestamp(row.period),
            "bank_name": row.bank_name,
            "caveat": None if row.cause == UNMAPPED else f"Accepted by an analyst. {row.message}",
            "row": row.file_row,
            **{key: float(value) for key, value in row.figures.items()},
        }
        for row in rows
    )
    return filings.astype({"bank_name": "str", "caveat": "str"}).drop_duplicates(KEY, keep="last")


def record_rejections(
    connection: Connection, load: Load, delivery: Delivery, rows: list[dict[str, Any]]
) -> bool:
    """Add the rows that are new, close those that this file makes good, and tell if any were."""
    stored = list_set_aside(connection, status=None if rows else SetAsideStatus.OPEN)
    still_open = [row for row in stored if row.status == SetAsideStatus.OPEN and row.cause != JUMP]
    repeated = {_identity(row, load.origin.sha256) for row in rows}
    candidates = [row for row in still_open if _stored_identity(row) not in repeated]
    filed = _filed(delivery) if any(row.bank_id for row in candidates) else {}
    superseded = [row for row in candidates if _is_made_good(row, load, filed)]
    close_set_aside(connection, superseded, SetAsideStatus.SUPERSEDED, load.load_id)
    known = set(map(_stored_identity, stored))
    new = [row for row in rows if _identity(row, load.origin.sha256) not in known]
    add_set_aside(connection, load.load_id, new)
    return bool(new or superseded)


def record_refusal(connection: Connection, load: Load, refusal: Rejection) -> bool:
    """Set a whole file aside in place of its earlier refusals, and tell if that is news."""
    origin = load.origin
    earlier = list_set_aside(connection, cause=REFUSED, file=origin.file)
    of_this_content = [
        row
        for row in earlier
        if row.sha256 == origin.sha256 and row.status != SetAsideStatus.SUPERSEDED
    ]
    if any(row.message == refusal.message for row in of_this_content):
        return False
    still_open = [row for row in of_this_content if row.status == SetAsideStatus.OPEN]
    close_set_aside(connection, still_open, SetAsideStatus.SUPERSEDED, load.load_id)
    row = as_row(refusal, "refusal") | {"available_on": load.loaded_on}
    add_set_aside(connection, load.load_id, [row])
    return True


def _identity(row: Mapping[str, Any], sha256: str | None) -> str:
    # A row that names no filing is known only by its place in its file.
    place = None if row["bank_id"] and row["period"] else (sha256, row["file_row"])
    return json.dumps([place, *(row[key] for key in IDENTITY)], default=str, sort_keys=True)


def _stored_identity(row: Row) -> str:
    return _identity(row._asdict(), row.sha256)


def _filed(delivery: Delivery) -> dict[tuple[str, object], bool]:
    """Map each bank and period that the delivery has to whether it has the balance sheet."""
    if delivery.kind != "filings" or delivery.rows.empty:
        return {}
    rows = delivery.rows.reindex(columns=[*KEY, "total_assets"])
    keys = zip(rows["bank_id"].tolist(), rows["period"].dt.date, strict=True)
    return dict(zip(keys, rows["total_assets"].notna(), strict=True))


def _is_made_good(row: Row, load: Load, filed: Mapping[tuple[str, object], bool]) -> bool:
    if row.sha256 == load.origin.sha256:
        return True
    if row.bank_id is None or row.period is None:
        return row.cause != UNMAPPED and row.file == load.origin.file
    if (row.bank_id, row.period) not in filed:
        return False
    # An income statement alone does not make good a balance sheet.
    return filed[row.bank_id, row.period] or "total_assets" not in (row.figures or {})
