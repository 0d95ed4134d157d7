"""On what terms a delivery joins the sector: whose it is, under which ids, and from which day."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

import pandas as pd

from ews.domain.filing_kinds import MAIN_KINDS, FilingKind
from ews.domain.loads import Alias, Source
from ews.domain.periods import months_between
from ews.domain.vocabulary import UNMAPPED
from ews.filings.delivery import Delivery, Rejection
from ews.language.recorded import recorded
from ews.sector.merge import PROVENANCE, WHOLE_KEY, figures_in, filings_named
from ews.sector.register import aliases_in


def jurisdiction_clash(source: Source, own: str | None) -> str | None:
    """Return why a file is refused, if it is from another jurisdiction than the workspace."""
    if own and source.jurisdiction not in (None, own):
        return recorded(
            "It is from {country}, and this workspace is for {own_country}. Two countries' bank ids"
            " would collide: give each a workspace of its own with `ews init`.",
            country=str(source.jurisdiction),
            own_country=own,
        )
    return None


def doubt_on_dates(
    delivery: Delivery, frequency: str | None, stored: Mapping[FilingKind, Iterable[date]]
) -> str | None:
    """Return why a file dated 1 March or the like is refused, unless banks file every month.

    A stored period that is near, and in a quarter's first month, shows that they do.
    """
    filed = set(delivery.rows["period"].dt.date)
    is_near = (
        abs(months_between(each, period)) < 3
        for kind in MAIN_KINDS
        for each in stored.get(kind, ())
        if each.month % 3 == 1
        for period in filed
    )
    if frequency == "monthly" or any(is_near):
        return None
    return recorded(
        "Every date is the 1st of March, June, September or December, which may name that month"
        ' or mean the day before. Say which in its profile: first_of_month = "own_month" or'
        ' "day_before". A generic file needs only that line and extends = "generic".'
        ' If banks file every month, set frequency = "monthly" in ews.toml instead.'
    )


def available_on(period: date, loaded_on: date, publication_lag_days: int) -> date:
    """A filing is known once its period's are published, or on loading if that is earlier."""
    return min(period + timedelta(publication_lag_days), loaded_on)


def aliases_given(delivery: Delivery) -> list[Alias]:
    if delivery.kind == "register":
        return aliases_in(delivery.rows)
    return [Alias("scheme_id", other, bank_id) for other, bank_id in delivery.other_ids.items()]


def under_own_ids(delivery: Delivery, own_ids: Mapping[str, str]) -> Delivery:
    """Replace another scheme's ids. Rows with no mapping yet are set aside to wait for it."""
    prefix = f"{delivery.id_scheme}:"
    bank_ids = (prefix + delivery.rows["bank_id"]).map(own_ids).astype("str")
    unmapped = delivery.rows[bank_ids.isna()]
    waiting = [
        Rejection(
            UNMAPPED,
            recorded(
                "No bank is known as {other_id}. The row waits for a register that lists this among"
                " a bank's other_ids.",
                other_id=prefix + bank_id,
            ),
            row=row,
            bank_id=prefix + bank_id,
            period=period,
            values=figures,
            kind=kind,
        )
        for row, (bank_id, period, kind), figures in zip(
            unmapped["row"].tolist(), filings_named(unmapped), figures_in(unmapped), strict=True
        )
    ]
    rejected = [
        replace(each, bank_id=own_ids.get(f"{prefix}{each.bank_id}"))
        for each in delivery.rejections
    ]
    rows = delivery.rows.assign(bank_id=bank_ids).dropna(subset="bank_id")
    return replace(
        delivery,
        rows=rows.drop_duplicates(rows.columns.intersection(WHOLE_KEY)),
        rejections=rejected + waiting,
    )


def as_first_versions(rows: pd.DataFrame, source: str | None) -> pd.DataFrame:
    """Give filings a version and a source. A figure with such a name becomes `filed_NAME`."""
    if taken := rows.columns.intersection(PROVENANCE).tolist():
        rows = rows.rename(columns={name: f"filed_{name}" for name in taken})
    return rows.assign(version=1, source=source)


def with_rejections(delivery: Delivery, more: Sequence[Rejection]) -> Delivery:
    """Move filings that were read as good to those set aside."""
    if not more:
        return delivery
    rejected = {(each.bank_id, each.period, each.kind) for each in more}
    rows = delivery.rows[[each not in rejected for each in filings_named(delivery.rows)]]
    return replace(delivery, rows=rows, rejections=[*delivery.rejections, *more])
