"""Judging the whole sector on one day: ratios, scores, rules and what they find."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd
from msgspec.structs import asdict

from ews.alerts import findings
from ews.alerts.episodes import Episode, Exit, Finding, LiveBank
from ews.domain.periods import month_end
from ews.domain.vocabulary import AlertKind
from ews.models.scoring import score_banks
from ews.operations.assessment.score_sheet import score_sheet
from ews.operations.sector import load_sector
from ews.operations.train import model_for_run
from ews.operations.workspace import Workspace
from ews.ratios.catalogue import indicator_catalogue, unknown_inputs
from ews.ratios.standing import HISTORY_MONTHS, Standing, standing_of
from ews.rules.assess import RuleResults, assess_rules
from ews.sector.calendar import Calendar, current_period
from ews.sector.population import population_of, slower_filers
from ews.sector.sector import Sector
from ews.store import filings
from ews.store.database import Connection, Record

# Enough periods that banks filing far ahead of the rest cannot pass for the whole sector.
PERIODS_COUNTED = 13
MODEL_KINDS = (AlertKind.UNSOUND, AlertKind.FAILURE_RISK, AlertKind.WEAK_COMPONENT)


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
    banks: Mapping[str, LiveBank]
    exits: Mapping[str, Exit]
    stopped_filing: list[Record]
    found: list[Finding]
    next_available_on: date | None
    warnings: list[str]

    def findings(self, alerts: list[Episode]) -> list[Finding]:
        """Return what was found, with overdue filings weighed against the alerts that stand."""
        on_alert = {
            a.bank_id for a in alerts if a.status != "closed" and a.kind != AlertKind.OVERDUE
        }
        last_filed = {bank_id: bank.period for bank_id, bank in self.banks.items()}
        as_of = self.sector.as_of
        return findings.with_overdue(self.found, last_filed, on_alert, self.calendar, as_of)

    @property
    def expires_on(self) -> date | None:
        """The first day on which the calendar alone could change the conclusions."""
        missing = (self.calendar.missing_period(key, b.period) for key, b in self.banks.items())
        overdue_from = (self.calendar.due_on(period) + timedelta(1) for period in missing if period)
        days = (self.next_available_on, *overdue_from)
        return min((day for day in days if day and day > self.sector.as_of), default=None)


def assess(
    workspace: Workspace, as_of: date, last_assessed: date | None, *, store_model: bool = True
) -> Assessment:
    settings = workspace.settings
    model_id, model, why_not = model_for_run(workspace, as_of, store=store_model)
    with workspace.database.reading() as connection:
        newest = current_period(filings.period_counts(connection, as_of, PERIODS_COUNTED))
        since = month_end(newest, -HISTORY_MONTHS)
        sector = load_sector(workspace, connection, as_of, since=since)
        rejections = _filings_set_aside(connection, as_of)
        restatements = [row._asdict() for row in filings.restatements(connection, as_of, since)]
        present_ids = filings.known_aliases(connection, "id")
        last_load_id = filings.last_load_id(connection)
        next_available_on = filings.next_available_on(connection, as_of)

    counts = sector.filings["period"].value_counts().sort_index().tail(PERIODS_COUNTED)
    period = current_period(dict(zip(counts.index.date, counts, strict=True)))
    months = sector.months_per_filing
    calendar = Calendar(period, months, settings.filing_due_days, slower_filers(sector))
    population = population_of(
        sector, rejections, present_ids, calendar, settings.alerts.periods_until_stopped
    )
    live = population.live

    standing = standing_of(sector, live.index[live["usable"]], settings)
    scored = score_banks(model, sector, standing, settings)
    rules = assess_rules(sector, standing, settings)
    scores = score_sheet(sector, standing, scored, rules, calendar)
    warnings = unknown_inputs(indicator_catalogue(settings.indicators), sector.filings.columns)
    if newest > period:
        warnings.append(f"The filings of {newest} cannot be scored, so those of {period} stand.")

    scored_by = f"model {model_id}" if model else None
    found = [
        *(
            finding
            for facts in _facts(scores, _solvency(sector, standing), scored["causes"])
            for finding in findings.from_score(facts, scored_by, settings.alerts)
        ),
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
        exits=population.exits,
        stopped_filing=_stopped(population.lately_stopped),
        # A bank has one finding of a kind: the later, which is the more recent cause.
        found=list({(each.bank_id, each.kind): each for each in found}.values()),
        next_available_on=next_available_on,
        warnings=[*warnings, *rules.warnings],
    )


def _filings_set_aside(connection: Connection, as_of: date) -> list[Record]:
    rows = [asdict(row) for row in filings.open_rejections(connection, as_of)]
    names = filings.bank_names(connection) if rows else {}
    return [
        row | {"bank_name": names[row["bank_id"]]}
        for row in rows
        if row["bank_id"] in names and row["period"] and row["period"] <= as_of
    ]


def _facts(scores: pd.DataFrame, solvency: pd.DataFrame, causes: pd.Series) -> list[Record]:
    facts = scores.join(solvency).assign(causes=causes).reset_index()
    names = facts.columns.tolist()
    return [dict(zip(names, row, strict=True)) for row in facts.to_numpy(object, na_value=None)]


def _solvency(sector: Sector, standing: Standing) -> pd.DataFrame:
    """A filing that leaves equity out cannot hide that it was negative the time before."""
    as_filed = sector.filings.reindex(columns=["bank_id", "total_equity", "R1"])
    last_filed = as_filed["total_equity"].fillna(as_filed["R1"]).groupby(as_filed["bank_id"]).last()
    capital_to_assets = standing.values.reindex(columns=["R1"])["R1"]
    now = capital_to_assets.fillna(standing.filings.get("total_equity", math.nan))
    return pd.DataFrame(
        {
            "negative_equity": now.fillna(last_filed) < 0,
            "equity_is_old": now.isna(),
            "capital_to_assets": capital_to_assets,
        }
    )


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
) -> dict[str, LiveBank]:
    """Say what each bank's filing leaves unanswered, so that a gap never passes for health."""
    unanswered: dict[str, set[str]] = {
        bank_id: set() if has_model else {AlertKind.UNSOUND, AlertKind.FAILURE_RISK}
        for bank_id in live.index
    }
    skipped = rules.outcomes[rules.outcomes["outcome"] == "not_assessed"]
    for bank_id, rule in zip(skipped["bank_id"].tolist(), skipped["rule"].tolist(), strict=True):
        unanswered[bank_id].add(rule)
    for bank_id in scores.index[scores["unscorable"].notna()]:
        unanswered[bank_id].update(MODEL_KINDS, [AlertKind.NEGATIVE_EQUITY])
    last_usable = scores["period"].dt.date.reindex(live.index)
    for bank_id in live.index[last_usable != live["period"]]:
        unanswered[bank_id].update(set(AlertKind) - {AlertKind.OVERDUE}, rules.rules)
    return {
        row.Index: LiveBank(row.bank_name, row.period, frozenset(unanswered[row.Index]))
        for row in live.itertuples()
    }


def _stopped(latest: pd.DataFrame) -> list[Record]:
    return [
        {"bank_id": row.Index, "bank_name": row.bank_name, "period": row.period.isoformat()}
        for row in latest.itertuples()
    ]
