"""Judging the whole sector on one day: ratios, scores, rules and what they find."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import pandas as pd

from ews.alerts import findings
from ews.alerts.calendar import Calendar, current_period
from ews.alerts.episodes import Alert, Bank, Exit, Finding
from ews.alerts.vocabulary import Ending, Kind
from ews.models.scoring import score_banks
from ews.operations.score_sheet import score_sheet
from ews.operations.sector import load_sector
from ews.operations.train import model_for_run
from ews.operations.workspace import Workspace
from ews.periods import month_end
from ews.ratios.catalogue import indicator_catalogue, unknown_inputs
from ews.ratios.standing import HISTORY_MONTHS, Standing, standing_of
from ews.rules.assess import RuleResults, assess_rules
from ews.sector import EXITS, Sector
from ews.store import filings
from ews.store.database import Connection, Record

# Enough periods that banks filing far ahead of the rest cannot pass for the whole sector.
PERIODS_COUNTED = 13
MODEL_KINDS = (Kind.UNSOUND, Kind.FAILURE_RISK, Kind.WEAK_COMPONENT)


@dataclass(frozen=True)
class Assessment:
    """Everything concluded about the sector on a day, before any of it is recorded."""

    sector: Sector
    standing: Standing
    calendar: Calendar
    last_load_id: int
    model_id: int | None
    no_model_because: str | None
    rules: RuleResults
    scores: pd.DataFrame
    banks: Mapping[str, Bank]
    exits: Mapping[str, Exit]
    stopped_filing: list[Record]
    found: list[Finding]
    next_available_on: date | None
    warnings: list[str]

    def findings(self, alerts: list[Alert]) -> list[Finding]:
        """Return what was found, with overdue filings weighed against the alerts that stand."""
        on_alert = {a.bank_id for a in alerts if a.status != "closed" and a.kind != Kind.OVERDUE}
        last_filed = {bank_id: bank.period for bank_id, bank in self.banks.items()}
        as_of = self.sector.as_of
        return findings.with_overdue(self.found, last_filed, on_alert, self.calendar, as_of)

    @property
    def expires_on(self) -> date | None:
        """The first day on which the calendar alone could change the conclusions."""
        calendar = self.calendar
        overdue_from = (
            calendar.due_on(calendar.next_after(period)) + timedelta(1)
            for period in {bank.period for bank in self.banks.values()}
            if calendar.periods_behind(period)
        )
        days = (self.next_available_on, *overdue_from)
        return min((day for day in days if day and day > self.sector.as_of), default=None)


def assess(
    workspace: Workspace, as_of: date, last_assessed: date | None, *, store_model: bool = True
) -> Assessment:
    settings = workspace.settings
    model_id, model, why_not = model_for_run(workspace, as_of, store=store_model)
    with workspace.database.reading() as connection:
        period = current_period(filings.period_counts(connection, as_of, PERIODS_COUNTED))
        since = month_end(period, -HISTORY_MONTHS)
        sector = load_sector(workspace, connection, as_of, since=since)
        rejections = _filings_set_aside(connection, as_of)
        restatements = [row._asdict() for row in filings.restatements(connection, as_of, since)]
        last_load_id = filings.last_load_id(connection)
        next_available_on = filings.next_available_on(connection, as_of)

    calendar = Calendar(period, sector.months_per_filing, settings.filing_due_days)
    exits = _exits(sector)
    latest = _latest_filings(sector, rejections).drop(index=list(exits), errors="ignore")
    behind = latest["period"].map(calendar.periods_behind) - settings.alerts.periods_until_stopped
    live = latest[behind < 0]

    standing = standing_of(sector, live.index[live["usable"]], settings)
    scored = score_banks(model, sector, standing, settings)
    rules = assess_rules(sector, standing, settings)
    scores = score_sheet(sector, standing, scored, rules, calendar)
    misspelt = unknown_inputs(indicator_catalogue(settings.indicators), sector.filings.columns)

    found = [
        *_from_scores(workspace, standing, scores, scored["causes"], model_id, model is not None),
        *map(findings.from_breach, rules.outcomes.dropna(subset="severity").to_dict("records")),
        *map(findings.from_restatement, _recent(restatements, standing, last_assessed or as_of)),
        *(
            findings.from_rejection(row)
            for row in rejections
            if row["bank_id"] in live.index and row["period"] == live.at[row["bank_id"], "period"]
        ),
    ]
    return Assessment(
        sector=sector,
        standing=standing,
        calendar=calendar,
        last_load_id=last_load_id,
        model_id=model_id,
        no_model_because=why_not,
        rules=rules,
        scores=scores,
        banks=_banks(live, scores, rules, has_model=model is not None),
        exits=exits,
        stopped_filing=_stopped(latest[behind.between(0, 12 // sector.months_per_filing - 1)]),
        # A bank has one finding of a kind: the later, which is the more recent cause.
        found=list({(each.bank_id, each.kind): each for each in found}.values()),
        next_available_on=next_available_on,
        warnings=[*misspelt, *rules.warnings],
    )


def _filings_set_aside(connection: Connection, as_of: date) -> list[Record]:
    rows = [row._asdict() for row in filings.open_rejections(connection, as_of)]
    names = filings.bank_names(connection) if rows else {}
    return [
        row | {"bank_name": names[row["bank_id"]]}
        for row in rows
        if row["bank_id"] in names and row["period"] and row["period"] <= as_of
    ]


def _exits(sector: Sector) -> dict[str, Exit]:
    exits = sector.events[sector.events["event"].isin(EXITS)].sort_values("date")
    return {row.bank_id: Exit(Ending(row.event), row.date.date()) for row in exits.itertuples()}


def _latest_filings(sector: Sector, rejections: list[Record]) -> pd.DataFrame:
    """Return each bank's name and last period. A filing that was set aside was still filed."""
    columns = ["bank_id", "bank_name", "period"]
    usable = sector.filings[columns].drop_duplicates("bank_id", keep="last")
    usable["period"] = usable["period"].dt.date
    filed = pd.concat([usable, pd.DataFrame(rejections, columns=columns)])
    latest = filed.sort_values("period", kind="stable").drop_duplicates("bank_id", keep="last")
    latest["usable"] = latest["bank_id"].isin(usable["bank_id"])
    return latest.set_index("bank_id").sort_index()


def _from_scores(
    workspace: Workspace,
    standing: Standing,
    scores: pd.DataFrame,
    causes: pd.Series,
    model_id: int | None,
    has_model: bool,
) -> list[Finding]:
    equity = standing.filings.reindex(columns=["total_equity"])["total_equity"]
    capital_to_assets = standing.values.reindex(columns=["R1"])["R1"]
    facts = scores.assign(
        causes=causes,
        negative_equity=(equity < 0) | (capital_to_assets < 0),
        capital_to_assets=capital_to_assets,
    ).reset_index()
    rows = (
        dict(zip(facts.columns.tolist(), row, strict=True))
        for row in facts.to_numpy(object, na_value=None)
    )
    model = f"model {model_id}" if has_model else None
    return [f for row in rows for f in findings.from_score(row, model, workspace.settings.alerts)]


def _recent(restatements: list[Record], standing: Standing, unseen_from: date) -> list[Record]:
    """A restatement counts against a bank until it files again, and for one run at least."""
    filed_on = standing.filings["available_on"]
    return [
        row
        for row in restatements
        if row["bank_id"] in filed_on.index
        and row["loaded_on"] >= min(filed_on[row["bank_id"]].date(), unseen_from)
    ]


def _banks(
    live: pd.DataFrame, scores: pd.DataFrame, rules: RuleResults, *, has_model: bool
) -> dict[str, Bank]:
    """Say what each bank's filing leaves unanswered, so that a gap never passes for health."""
    unanswered: dict[str, set[str]] = {
        bank_id: set() if has_model else {Kind.UNSOUND, Kind.FAILURE_RISK} for bank_id in live.index
    }
    skipped = rules.outcomes[rules.outcomes["outcome"] == "not_assessed"]
    for bank_id, rule in zip(skipped["bank_id"].tolist(), skipped["rule"].tolist(), strict=True):
        unanswered[bank_id].add(rule)
    for bank_id in scores.index[scores["unscorable"].notna()]:
        unanswered[bank_id].update(MODEL_KINDS, [Kind.NEGATIVE_EQUITY])
    last_usable = scores["period"].dt.date.reindex(live.index)
    for bank_id in live.index[last_usable != live["period"]]:
        unanswered[bank_id].update(set(Kind) - {Kind.OVERDUE}, rules.rules)
    return {
        row.Index: Bank(row.bank_name, row.period, frozenset(unanswered[row.Index]))
        for row in live.itertuples()
    }


def _stopped(latest: pd.DataFrame) -> list[dict[str, Any]]:
    return [
        {"bank_id": row.Index, "bank_name": row.bank_name, "period": row.period.isoformat()}
        for row in latest.itertuples()
    ]
