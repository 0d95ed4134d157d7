"""The whole judgement of a sector on one day. It reads no database or clock, and trains nothing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import starmap
from typing import Any, Final

import pandas as pd

from ews.alerts import findings, scored_filings
from ews.alerts.episodes import decide_alerts
from ews.alerts.live_banks import live_banks
from ews.alerts.measures import MeasureNews
from ews.alerts.other_filings import OtherFilingNews
from ews.alerts.severity import hovering
from ews.domain.aggregates import Grouping, SectorFigures
from ews.domain.alerts import AlertChange, Episode, Finding, LiveBank
from ews.domain.measures import Check, Measure
from ews.domain.periods import Calendar
from ews.domain.reasons import (
    FilingOverdue,
    OlderFiling,
    OnConsolidated,
    ScoreBelied,
)
from ews.domain.scores import OtherFilings, RuleResult, Score, Trail, UnscoredFiler
from ews.domain.trouble import Trouble, UnscorablePeriod
from ews.domain.vocabulary import AlertKind, AlertStatus
from ews.models.accounts import Account, Scoring, known_in
from ews.models.model import Model
from ews.models.scoring import score_banks
from ews.ratios.aggregate import recent_figures
from ews.ratios.catalogue import unknown_inputs
from ews.ratios.standing import Standing, standing_of
from ews.rules.apply import RuleResults, apply_rules
from ews.rules.on_ratios import with_limits
from ews.rules.shown import other_filings_shown
from ews.rules.used import figures_used
from ews.sector.calendar import calendar_of
from ews.sector.doubtful import Doubtful, doubtful_by_kind
from ews.sector.population import Population, population_of
from ews.sector.returns import awaited_filings
from ews.sector.sector import Sector
from ews.sector.vanished import vanished_columns
from ews.settings import Settings

PERCENTILE_DECIMALS: Final = 4


def assess(
    sector: Sector, model: Model | None, settings: Settings, measures: Sequence[Measure] = ()
) -> "Assessment":
    """Judge each live bank on its latest usable filing. The sector must have some filing."""
    calendar = calendar_of(sector.dated_filings, settings)
    # The result must not depend on how much more history the caller happens to hold.
    sector = sector.since(calendar.history_from)
    population = population_of(sector, calendar, settings)
    standing = standing_of(sector, population.with_usable_filing, settings)
    return Assessment(sector, model, settings, calendar, population, standing, measures)


@dataclass(frozen=True)
class Assessment:
    """All that is concluded. Scores, rules and findings are worked out when first asked for."""

    sector: Sector
    model: Model | None
    settings: Settings
    calendar: Calendar
    population: Population
    standing: Standing
    measures: Sequence[Measure] = ()

    @cached_property
    def scoring(self) -> Scoring:
        return score_banks(self.model, self.standing, self.settings)

    @property
    def verdicts(self) -> pd.DataFrame:
        """By bank_id: mda, logit, probit, a flag for each, flagged, score and probability."""
        return self.scoring.verdicts

    @property
    def median_score(self) -> float:
        return float(self.verdicts["score"].drop(index=self._belied).median())

    def verdicts_of(self, other: Model | None) -> pd.DataFrame:
        return score_banks(other, self.standing, self.settings).verdicts

    @cached_property
    def rules(self) -> RuleResults:
        return apply_rules(
            self.standing, self.settings, self.population.other_filings, self._doubtful
        )

    @cached_property
    def scores(self) -> dict[str, Score]:
        """The score of each live bank that has a usable filing."""
        return {score.bank_id: score for score in self._scores()}

    @property
    def trails(self) -> dict[str, Trail]:
        """Each scored bank's recent figures, and the limits that were in force on them."""
        return with_limits(self.standing.trails(self.calendar), self.rules)

    @property
    def unscored_filers(self) -> dict[str, UnscoredFiler]:
        return {
            bank_id: UnscoredFiler(self.banks[bank_id].bank_name, filings)
            for bank_id, filings in self._other_filings.items()
            if bank_id not in self.scores
        }

    @cached_property
    def banks(self) -> dict[str, LiveBank]:
        """Every live bank, with what its filing leaves unanswered: a gap is not health."""
        scored = (self.standing, self.scores, self._accounts, self.rules)
        return live_banks(self.population.live, *scored, has_model=self.model is not None)

    @cached_property
    def silent_banks(self) -> dict[str, LiveBank]:
        """Those that are not live and have not left, and that have had a measure."""
        return self._measures.silent_banks(self.calendar.period)

    @property
    def measure_checks(self) -> list[Check]:
        """What is found of each measure, where that is not what the last run found."""
        return list(self._measures.new_checks())

    @cached_property
    def sector_figures(self) -> SectorFigures | None:
        """How the sector stands as a whole, with the banks that filed and have since left."""
        if self.sector.filings.empty:
            return None
        period, history_from = self.calendar.period, self.calendar.history_from
        return recent_figures(self.sector, self.settings, period, history_from, Grouping.PEER_GROUP)

    def findings(self, episodes: Sequence[Episode] = ()) -> list[Finding]:
        """Return what is wrong. A late filing weighs more where its bank is on alert already."""
        on_alert = {
            episode.bank_id
            for episode in episodes
            if episode.status != AlertStatus.CLOSED and episode.kind != AlertKind.OVERDUE
        }
        known = {(each.bank_id, each.kind) for each in self._found}
        held = hovering((e for e in episodes if (e.bank_id, e.kind) not in known), self.scores)
        found = findings.with_overdue([*self._found, *held], self._overdue, on_alert)
        return self._others.with_overdue(found, on_alert)

    def alert_changes(self, episodes: Sequence[Episode]) -> list[AlertChange]:
        """Return what brings the alerts that stand in line with the findings."""
        return decide_alerts(
            episodes,
            self.findings(episodes),
            self._others.banks_for(self.banks, episodes),
            self.population.exits,
            self.sector.as_of,
            self.settings.alerts.sound_filings_to_clear,
            # A bank with no filing left in the history last filed before it, if ever.
            {each.bank_id: self.calendar.history_from for each in episodes}
            | dict(self.population.stopped),
            self.silent_banks,
        )

    @property
    def next_overdue_on(self) -> date | None:
        """The first day on which the calendar alone could change the findings."""
        missing = starmap(self.calendar.missing_period, self.population.last_main_periods.items())
        due = (*map(self.calendar.due_on, filter(None, missing)), *self._others.awaited.due_days())
        due += (*map(self.calendar.due_on, self._too_thin), *self._measures.deadlines())
        days = (day + timedelta(1) for day in due)
        return min((day for day in days if day > self.sector.as_of), default=None)

    @cached_property
    def trouble(self) -> list[Trouble]:
        """What is wrong with the data or the settings, and needs a person."""
        calendar, used = self.calendar, figures_used(self.settings, self.sector.stand_ins)
        # Another return may come ahead of the main one. What nothing uses is no such return.
        thin = (
            period
            for period in self._too_thin
            if self.sector.as_of > calendar.due_on(period)
            or used.isdisjoint(self.sector.other_figures_for(period))
        )
        return [
            *self.standing.withheld(),
            *(UnscorablePeriod(period, calendar.period) for period in thin),
            *self.sector.unit_changes,
            *vanished_columns(self.sector, self.standing.banks, used),
            *unknown_inputs(self.standing.ledger.indicators, self.sector.figures_filed),
            *self._others.trouble(self.standing, used),
            *self.rules.trouble,
        ]

    @property
    def _too_thin(self) -> Iterator[date]:
        """The next period, if it has only a few figures."""
        return filter(self.calendar.is_awaited, self.sector.thin_periods)

    @cached_property
    def _others(self) -> OtherFilingNews:
        sector, population = self.sector, self.population
        awaited = awaited_filings(population.other_filings, sector, self.settings)
        return OtherFilingNews(sector, self.calendar, population, self.rules, awaited)

    @cached_property
    def _overdue(self) -> dict[str, FilingOverdue]:
        filed = self.population.last_main_periods
        return findings.overdue_filings(filed, self.calendar, self.sector.as_of)

    @cached_property
    def _measures(self) -> MeasureNews:
        late = self._others.late_returns | {
            bank_id: [each, *self._others.late_returns.get(bank_id, ())]
            for bank_id, each in self._overdue.items()
        }
        return MeasureNews(self.measures, self.sector, self.population, self.rules.evidence, late)

    @cached_property
    def _other_filings(self) -> dict[str, list[OtherFilings]]:
        return other_filings_shown(self.rules.evidence, self.rules.names)

    @cached_property
    def _accounts(self) -> dict[str, Account]:
        accounts = self.scoring.accounts()
        for bank_id in self._belied:
            accounts[bank_id] = Account(unscorable=ScoreBelied(), inputs=accounts[bank_id].inputs)
        return accounts

    @cached_property
    def _belied(self) -> list[str]:
        """The banks whose score would reassure, though a filing that is set aside has bad news."""
        verdicts = self.verdicts[self.verdicts.index.isin({e.bank_id for e in self._in_doubt})]
        is_risky = verdicts["probability"] >= self.settings.alerts.high_probability
        return list(verdicts.index[~(verdicts["flagged"] | is_risky)])

    @cached_property
    def _last_set_aside(self) -> dict[str, date]:
        dated = (each for each in self.sector.unusable if each.is_dated)
        return dict(sorted((each.bank_id, each.reason.period) for each in dated))

    def _summaries(self) -> Iterator[dict[str, Any]]:
        standing, filings = self.standing, self.standing.filings
        register = self.sector.register.reindex(columns=["examiner", "region", "systemic"])
        verdicts = self.verdicts.drop(index=self._belied).reindex(standing.banks)
        summaries = verdicts.join(register).assign(
            flagged=self.verdicts["flagged"],
            bank_id=standing.banks,
            bank_name=filings["bank_name"],
            period=filings["period"].dt.date,
            filing_version=filings["version"],
            total_assets=filings.get("total_assets", math.nan),
            peer_group=standing.peer_group,
            rank=verdicts["score"].rank(ascending=False, method="first").astype("Int64"),
        )
        names = summaries.columns.tolist()
        rows = summaries.to_numpy(object, na_value=None).tolist()
        return (dict(zip(names, cells, strict=True)) for cells in rows)

    def _scores(self) -> Iterator[Score]:
        standing = self.standing
        compared = (standing.percentiles, standing.components, standing.components_year_ago)
        for summary, values, percentiles, components, year_ago in zip(
            self._summaries(),
            known_in(standing.values),
            *(known_in(each.round(PERCENTILE_DECIMALS)) for each in compared),
            strict=True,
        ):
            bank_id, period = summary["bank_id"], summary["period"]
            account, behind = self._accounts[bank_id], self.calendar.periods_behind(bank_id, period)
            set_aside = self._last_set_aside.get(bank_id, period)
            age = [OlderFiling(period)] if behind else []
            age = [OlderFiling(period, set_aside)] if set_aside > period else age
            basis = [OnConsolidated()] if bank_id in self.sector.on_consolidated else []
            yield Score(
                **summary,
                periods_behind=behind,
                unscorable=account.unscorable,
                inputs={**values, **account.inputs},
                percentiles=percentiles,
                components=components,
                components_year_ago=year_ago,
                reasons=account.dated_reasons,
                changes=account.changes,
                caveats=(*age, *basis, *account.caveats, *standing.caveats[bank_id]),
                explanation=account.explanation,
                other_filings=self._other_filings.get(bank_id),
                rules={
                    rule: RuleResult(judged.reason.outcome, judged.reason)
                    for rule, applied in self.rules.by_rule.items()
                    if (judged := applied.judgements.get(bank_id))
                },
            )

    @cached_property
    def _doubtful(self) -> list[Doubtful]:
        return doubtful_by_kind(self.sector, self.population.live.index, self.calendar.history_from)

    @cached_property
    def _in_doubt(self) -> list[Finding]:
        return list(scored_filings.in_doubt(self._doubtful, self.standing, self.rules))

    @cached_property
    def _found(self) -> list[Finding]:
        standing, rules = self.standing, self.rules
        scored = (self.scores, self._accounts, self.model, self.median_score)
        found = (
            *self._in_doubt,
            *self._others.found(),
            *scored_filings.from_scores(*scored, standing, rules),
            *scored_filings.from_rules(rules),
            *scored_filings.from_filings(standing, self.population.live["period"].to_dict()),
            *self._measures.found(),
        )
        return findings.gravest_of_each_kind(found)
