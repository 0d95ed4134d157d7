"""Gathering what a bank's report or page shows. The cost does not grow with the sector."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import pandas as pd

from ews.domain.alerts import AlertFilter
from ews.domain.indicator import Indicator
from ews.domain.periods import month_end
from ews.errors import NotFoundError
from ews.operations.sector import Viewpoint
from ews.operations.workspace import Workspace
from ews.ratios.bands import TREND_PERIODS
from ews.ratios.compute import compute_indicators
from ews.ratios.standing import HISTORY_MONTHS
from ews.reports.dossier import KEY_ITEMS, SCORECARD_PERIODS, Dossier
from ews.sector.side_returns import side_periods
from ews.store import alert_queries, runs
from ews.store.database import Connection, Record
from ews.store.filings import find_bank
from ews.store.models import model_summary
from ews.store.reports import banks_ranked, last_assessment_of
from ews.store.scores import peer_bands_in, scores_in

# A formula may look this far behind the period that it is computed for.
LOOK_BACK_MONTHS = 36


def load_dossier(workspace: Workspace, bank_id: str, as_of: date | None = None) -> Dossier:
    """Return one bank's dossier, now or as it stood on a day."""
    with workspace.database.reading() as connection:
        bank_id = find_bank(connection, bank_id)
        assessment = runs.assessment_on(connection, as_of)
        if assessment is None:
            raise NotFoundError(f"No run has scored the banks{f' by {as_of}' if as_of else ''}.")
        return load_dossiers(workspace, connection, assessment, [bank_id], as_of)[0]


def load_dossiers(
    workspace: Workspace,
    connection: Connection,
    assessment: Record,
    bank_ids: Sequence[str],
    as_of: date | None = None,
) -> list[Dossier]:
    """Return dossiers in the order asked. A bank that has left is shown as it was last scored."""
    found = _assessed(workspace, connection, assessment, bank_ids, as_of)
    for bank_id in [each for each in bank_ids if each not in found or not found[each].score]:
        if last := last_assessment_of(connection, bank_id, assessment["assessment_id"]):
            earlier = runs.assessment_by_id(connection, last)
            dossier = _assessed(workspace, connection, earlier, [bank_id], as_of)[bank_id]
            found[bank_id] = replace(dossier, has_left=True)
        elif bank_id not in found:
            raise NotFoundError(
                f"Bank {bank_id} was not live in any run up to {assessment['as_of']}, so there is"
                " nothing to report. `ews ratios --bank` shows its figures."
            )
    return [found[bank_id] for bank_id in bank_ids]


def _assessed(
    workspace: Workspace,
    connection: Connection,
    assessment: Record,
    bank_ids: Sequence[str],
    as_of: date | None,
) -> dict[str, Dossier]:
    """Return dossiers on those of the banks that have a score or an alert."""
    assessment_id, model_id = assessment["assessment_id"], assessment["model_id"]
    scores = {row["bank_id"]: row for row in scores_in(connection, assessment_id, bank_ids)}
    question = AlertFilter(as_of=as_of)
    standing = alert_queries.matching(question, workspace.today(), bank_ids)
    alerts = _by_bank(alert_queries.alert_page(connection, standing, question))
    events = _by_bank(alert_queries.events(connection, bank_ids=bank_ids, until=as_of))
    peers = peer_bands_in(connection, assessment_id, {row["peer_group"] for row in scores.values()})
    indicators = {each["key"]: Indicator.from_json(each) for each in assessment["indicators"]}
    filed = _filed(workspace, connection, assessment, indicators, scores) if scores else {}
    shared: dict[str, Any] = {
        "assessment": assessment,
        "model": model_summary(connection, model_id) if model_id else None,
        "banks_ranked": banks_ranked(connection, assessment_id),
        "indicators": indicators,
        "amount_unit": workspace.settings.amount_unit,
    }
    return {
        bank_id: Dossier(
            bank_id=bank_id,
            bank_name=(score := scores.get(bank_id) or {}).get("bank_name")
            or events[bank_id][-1]["bank_name"],
            score=score or None,
            alerts=alerts.get(bank_id, []),
            events=events.get(bank_id, []),
            peers=peers.get(score.get("peer_group", ""), {}),
            **filed.get(bank_id, {}),
            **shared,
        )
        for bank_id in scores.keys() | events.keys()
    }


def _filed(
    workspace: Workspace,
    connection: Connection,
    assessment: Record,
    indicators: Mapping[str, Indicator],
    scores: Mapping[str, Record],
) -> dict[str, dict[str, Any]]:
    """Return each bank's periods and figures, from its filings as the assessment saw them."""
    months = SCORECARD_PERIODS * assessment["months_per_filing"] + LOOK_BACK_MONTHS
    # Loading a whole Sector would also read every other bank's events.
    view = Viewpoint.of(connection, assessment["as_of"], assessment["last_load_id"])
    filings = view.filings(view.periods(month_end(assessment["period"], -months)), list(scores))
    thin = side_periods(filings).difference([pd.Timestamp(s["period"]) for s in scores.values()])
    filings = filings[~filings["period"].isin(thin)].reset_index(drop=True)
    filings = view.with_fiscal_years(filings, workspace.settings.frequency)
    values = compute_indicators(filings, indicators, view.stand_ins())
    items = filings[[key for key in KEY_ITEMS if key in filings and key not in values]]
    table = pd.concat([filings[["bank_id", "version", "source"]], values, items], axis=1)
    table["period"] = filings["period"].dt.date
    table = table[table["period"] >= month_end(assessment["period"], -HISTORY_MONTHS)]
    names = table.columns.tolist()
    rows = (dict(zip(names, row, strict=True)) for row in table.to_numpy(object, na_value=None))
    return {
        bank_id: _own_figures(own[-TREND_PERIODS:], [*values, *items], scores[bank_id])
        for bank_id, own in _by_bank(rows).items()
    }


def _own_figures(filings: Sequence[Record], keys: Sequence[str], score: Record) -> dict[str, Any]:
    if filings[-1]["period"] == score["period"]:
        # What the run recorded prevails, even if a later release would compute it otherwise.
        recorded = score["inputs"].items()
        filings[-1].update({key: float(value) for key, value in recorded if value is not None})
    return {
        "periods": [filing["period"] for filing in filings],
        "figures": {key: [filing[key] for filing in filings] for key in keys},
        "amended_periods": [
            filing["period"] for filing in filings[-SCORECARD_PERIODS:] if filing["version"] > 1
        ],
        "source": filings[-1]["source"],
    }


def _by_bank(rows: Iterable[Record]) -> dict[str, list[Record]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["bank_id"]].append(row)
    return dict(grouped)
