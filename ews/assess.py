"""The whole judgement of a sector on one day. It reads no database or clock, and trains nothing."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import compress, starmap
from typing import Any, Final

import pandas as pd
from msgspec.structs import replace

from ews.alerts import findings
from ews.alerts.episodes import decide_alerts
from ews.alerts.other_filings import OtherFilingNews
from ews.alerts.severity import LONG_MONTHS, gravest_breach, hovering, standing_out
from ews.domain.aggregates import Grouping, SectorFigures
from ews.domain.alerts import AlertChange, Episode, Finding, LiveBank
from ews.domain.periods import Calendar
from ews.domain.reasons import (
    InOtherFiling,
    NegativeEquity,
    NoCapitalOfItsOwn,
    OlderFiling,
    OnConsolidated,
    PastLimit,
    ScoreBelied,
    ScoredThroughMembers,
)
from ews.domain.scores import Figures, OtherFilings, RuleResult, Score, UnscoredFiler
from ews.domain.trouble import Trouble, UnscorablePeriod
from ews.domain.vocabulary import SCORE_KINDS, AlertKind, AlertStatus, RuleOutcome
from ews.models.accounts import Account, Scoring, known_in
from ews.models.model import Model
from ews.models.scoring import score_banks
from ews.ratios.aggregate import recent_figures
from ews.ratios.catalogue import unknown_inputs
from ews.ratios.standing import Standing, standing_of
from ews.rules.apply import RuleResults, apply_rules
from ews.rules.shown import other_filings_shown
from ews.rules.used import figures_used
from ews.sector.calendar import calendar_of
from ews.sector.doubtful import Doubtful, doubtful_by_kind
from ews.sector.population import Population, population_of
from ews.sector.returns import awaited_filings
from ews.sector.sector import Sector
from ews.sector.solvency import negative_equity
from ews.sector.vanished import vanished_columns
from ews.settings import Settings

PERCENTILE_DECIMALS: Final = 4


def assess(sector: Sector, model: Model | None, settings: Settings) -> "Assessment":
    """Judge each live bank on its latest usable filing. The sector must have some filing."""
    calendar = calendar_of(sector.dated_filings, settings)
    # The result must not depend on how much more history the caller happens to hold.
    sector = sector.since(calendar.history_from)
    population = population_of(sector, calendar, settings)
    standing = standing_of(sector, population.with_usable_filing, settings)
    return Assessment(sector, model, settings, calendar, population, standing)


@dataclass(frozen=True)
class Assessment:
    """All that is concluded. Scores, rules and findings are worked out when first asked for."""

    sector: Sector
    model: Model | None
    settings: Settings
    calendar: Calendar
    population: Population
    standing: Standing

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
    def unscored_filers(self) -> dict[str, UnscoredFiler]:
        return {
            bank_id: UnscoredFiler(self.banks[bank_id].bank_name, filings)
            for bank_id, filings in self._other_filings.items()
            if bank_id not in self.scores
        }

    @cached_property
    def banks(self) -> dict[str, LiveBank]:
        """Every live bank, with what its filing leaves unanswered: a gap is not health."""
        live = self.population.live
        return {
            bank_id: self._live_bank(bank_id, name, period)
            for bank_id, name, period in zip(
                live.index, live["bank_name"], live["period"], strict=True
            )
        }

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
        filed, as_of = self.population.last_main_periods, self.sector.as_of
        known = {(each.bank_id, each.kind) for each in self._found}
        held = hovering((e for e in episodes if (e.bank_id, e.kind) not in known), self.scores)
        found = findings.with_overdue([*self._found, *held], filed, on_alert, self.calendar, as_of)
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
        )

    @property
    def next_overdue_on(self) -> date | None:
        """The first day on which the calendar alone could change the findings."""
        missing = starmap(self.calendar.missing_period, self.population.last_main_periods.items())
        due = (*map(self.calendar.due_on, filter(None, missing)), *self._others.awaited.due_days())
        days = (day + timedelta(1) for day in (*due, *map(self.calendar.due_on, self._too_thin)))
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
        verdicts = self.verdicts[self.verdicts.index.isin({e.bank_id for e in self._in_doubt()})]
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

    def _live_bank(self, bank_id: str, name: str, last_filed: date) -> LiveBank:
        score, rules = self.scores.get(bank_id), self.rules.by_rule
        if score is None or score.period != last_filed:
            unanswered = frozenset({*AlertKind, *rules} - {AlertKind.OVERDUE})
            of_score = (*SCORE_KINDS, AlertKind.UNSCORABLE) if bank_id in self.sector.groups else ()
            why = {str(kind): ScoredThroughMembers() for kind in of_score}
            return LiveBank(name, last_filed, unanswered, not_applicable=why)
        kinds = {rule for rule, r in score.rules.items() if r.outcome == RuleOutcome.NOT_ASSESSED}
        kinds.update(rule for rule, each in rules.items() if bank_id in each.with_new_gaps)
        if score.unscorable or score.periods_behind or self._accounts[bank_id].has_new_gaps:
            kinds.update(SCORE_KINDS)
        if bank_id in self._without_equity:
            kinds.add(AlertKind.NEGATIVE_EQUITY)
        if self.model is None:
            kinds.update([AlertKind.UNSOUND, AlertKind.FAILURE_RISK])
        bank = LiveBank(name, last_filed, frozenset(kinds), score.filing_version)
        if bank_id not in self.standing.branches:
            return bank
        on_capital = {AlertKind.NEGATIVE_EQUITY, *self.rules.on_capital} - score.rules.keys()
        return replace(bank, not_applicable=dict.fromkeys(on_capital, NoCapitalOfItsOwn()))

    @cached_property
    def _without_equity(self) -> set[str]:
        return set(self.standing.banks[self.standing.negative_equity.isna()])

    @cached_property
    def _doubtful(self) -> list[Doubtful]:
        return doubtful_by_kind(self.sector, self.population.live.index, self.calendar.history_from)

    @cached_property
    def _found(self) -> list[Finding]:
        found = (
            *self._in_doubt(),
            *self._others.found(),
            *self._from_scores(),
            *self._from_rules(),
            *self._from_filings(),
        )
        # A bank has one finding of a kind: the gravest, and of those the later and surer.
        in_order = sorted(found, key=lambda each: each.severity.level)
        gravest = {(each.bank_id, each.kind): each for each in in_order}
        return [each for each in found if gravest[each.bank_id, each.kind] is each]

    def _in_doubt(self) -> Iterator[Finding]:
        """Bad news stands until a later usable filing answers the same question."""
        for filings, figures, _ in (each for each in self._doubtful if not each.kind):
            for each in compress(filings, negative_equity(figures) == 1):
                if not self.standing.shows_equity_after(each.bank_id, each.reason.period):
                    yield findings.from_doubtful(each, AlertKind.NEGATIVE_EQUITY, NegativeEquity())
        for rule, applied in self.rules.by_rule.items():
            for filing, judgement in applied.in_doubt:
                if filing not in self.sector.other_unusable:
                    yield findings.from_doubtful(filing, rule, judgement.reason)

    def _from_scores(self) -> Iterator[Finding]:
        standing = self.standing
        insolvent = set(standing.banks[standing.insolvent])
        far_riskier = standing_out(self.scores, self.model, self.median_score)
        for bank_id, score in self.scores.items():
            if is_insolvent := bank_id in insolvent:
                share = standing.values.at[bank_id, "R1"] if "R1" in standing.values else math.nan
                is_old = math.isnan(standing.negative_equity[bank_id])
                reason = NegativeEquity(float(share) if -math.inf < share < 0 else None, is_old)
                yield findings.from_insolvency(bank_id, reason)
            account = self._accounts[bank_id]
            if account.too_thin:
                yield findings.from_thin_filing(bank_id, account.too_thin)
            stands_out = bank_id in far_riskier
            if finding := findings.from_score(
                score,
                account.causes,
                self.model,
                self.settings.alerts,
                insolvent=is_insolvent,
                stands_out=stands_out,
                past_limit=self._past_limit(score) if score.flagged or stands_out else None,
            ):
                yield finding

    def _past_limit(self, score: Score) -> PastLimit | None:
        if score.probability is not None:
            return None
        judged = (each.judgements.get(score.bank_id) for each in self.rules.by_rule.values())
        breaches = [each.reason for each in judged if each and each.severity]
        return gravest_breach(breaches, self._months_before[score.bank_id])

    @cached_property
    def _months_before(self) -> dict[str, Figures]:
        earlier = known_in(self.standing.at_least_before(LONG_MONTHS))
        return dict(zip(self.standing.banks.tolist(), earlier, strict=True))

    def _from_rules(self) -> Iterator[Finding]:
        for rule, applied in self.rules.by_rule.items():
            for bank_id, (reason, severity) in applied.judgements.items():
                if severity and bank_id not in applied.rests_on:
                    yield findings.from_breach(bank_id, rule, severity, reason)

    def _from_filings(self) -> Iterator[Finding]:
        filed_on = self.standing.filings["available_on"]
        for each in self.sector.restatements:
            # It counts against a bank until that files again, and for one run at least.
            if each.bank_id in filed_on.index and (
                each.is_new or each.reason.loaded_on >= filed_on[each.bank_id].date()
            ):
                found = findings.from_restatement(
                    each.bank_id, each.reason, self.settings.amount_unit
                )
                is_scored = each.kind == self.sector.kind_scored(each.bank_id)
                named = InOtherFiling(each.kind, each.reason)
                yield found if is_scored else replace(found, reason=named)
        for filing in self.sector.unusable:
            bank = self.banks.get(filing.bank_id)
            if bank and filing.is_dated and bank.period == filing.reason.period:
                yield findings.from_set_aside(filing.bank_id, filing.reason)
