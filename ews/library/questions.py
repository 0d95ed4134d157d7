"""Questions about alerts, banks and the sector. None changes anything."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, TypedDict, Unpack

from ews.domain.alerts import AlertFilter, Order
from ews.domain.banks import BanksAsked, texts_of
from ews.domain.scores import RankedBank
from ews.library.base import Day, OnWorkspace, as_day, as_period, as_scenario
from ews.operations import alerts, browse, changes, scores
from ews.output.listing import Listing

if TYPE_CHECKING:
    import pandas as pd


class AlertFilters(TypedDict, total=False):
    bank: BanksAsked
    status: str | None
    severity: str | None
    kind: str | None
    untouched_days: int | None
    assignee: str | None
    examiner: str | None
    region: str | None


class Questions(OnWorkspace):
    def alerts(
        self, *, as_of: Day | None = None, since: Day | None = None, **filters: Unpack[AlertFilters]
    ) -> pd.DataFrame:
        """Alerts, worst first. Closed ones need `status="closed"` or `status="all"`."""
        wanted = AlertFilter(as_of=as_day(as_of), since=as_day(since), **filters)
        return alerts.list_alerts(self._workspace, wanted).to_frame()

    def watch_list(
        self,
        *,
        as_of: Day | None = None,
        since: Day | None = None,
        order: Order = "severity",
        **filters: Unpack[AlertFilters],
    ) -> pd.DataFrame:
        """One row for each bank on alert. `attrs["scored_on"]` is None if nothing was scored."""
        wanted = AlertFilter(as_of=as_day(as_of), since=as_day(since), order=order, **filters)
        frame = alerts.watch_list(self._workspace, wanted).to_frame()
        scored_on = alerts.scored_on(self._workspace, wanted.as_of)
        # As text, since pandas writes `attrs` into a Parquet file as JSON.
        frame.attrs["scored_on"] = scored_on and scored_on.isoformat()
        return frame

    def changes(
        self,
        *,
        since: Day | None = None,
        as_of: Day | None = None,
        bank: BanksAsked = None,
        examiner: str | None = None,
        region: str | None = None,
    ) -> pd.DataFrame:
        """What runs and people changed, exits first; by default, from the last run with news on."""
        wanted = AlertFilter(
            since=as_day(since), as_of=as_day(as_of), bank=bank, examiner=examiner, region=region
        )
        return changes.what_changed(self._workspace, wanted).listing().to_frame()

    def banks(self, search: str | None = None, *, as_of: Day | None = None) -> pd.DataFrame:
        """The live banks, or any that a search finds by id or any name, riskiest first."""
        found, _ = browse.list_banks(self._workspace, search and str(search), as_day(as_of))
        return Listing.of(RankedBank.__struct_fields__, found).to_frame()

    def timeline(self, bank: str, *, as_of: Day | None = None) -> pd.DataFrame:
        """All that runs and people did about one bank, oldest first."""
        return alerts.timeline(self._workspace, str(bank), as_day(as_of)).to_frame()

    def scores(
        self, *, period: Day | None = None, bank: BanksAsked = None, as_of: Day | None = None
    ) -> pd.DataFrame:
        """Recorded scores: each bank's latest, those of one period, or of `period="all"`."""
        listing = scores.list_scores(self._workspace, as_period(period), bank, as_day(as_of))
        return listing.to_frame()

    def ratios(
        self,
        *,
        period: Day | None = None,
        bank: BanksAsked = None,
        as_of: Day | None = None,
        basis: str | None = None,
        return_name: str | None = None,
        percentiles: bool = False,
    ) -> pd.DataFrame:
        """R1 to R15 and the other indicators, as fractions. `period` is as for `scores`."""
        from ews.operations.ratios import list_ratios

        return list_ratios(
            self._workspace,
            as_period(period),
            bank,
            as_day(as_of),
            basis=basis,
            return_name=return_name,
            percentiles=percentiles,
        )

    def filings(
        self,
        *,
        period: Day | None = None,
        bank: BanksAsked = None,
        as_of: Day | None = None,
        basis: str | None = None,
        return_name: str | None = None,
    ) -> pd.DataFrame:
        """The items as filed. `period` is as for `scores`."""
        from ews.operations.filings import list_filings

        return list_filings(
            self._workspace,
            as_period(period),
            bank,
            as_day(as_of),
            basis=basis,
            return_name=return_name,
        )

    def compare(self, *banks: BanksAsked, as_of: Day | None = None) -> pd.DataFrame:
        """Up to five banks, one row each, with their standing, ratios and amounts."""
        from ews.operations.comparison import compare_banks

        asked = [text for each in banks for text in texts_of(each)]
        return compare_banks(self._workspace, asked, as_day(as_of)).listing.to_frame()

    def sector(
        self, *, period: Day | None = None, by: str | None = None, as_of: Day | None = None
    ) -> pd.DataFrame:
        """The sector's amounts and ratios, whole or `by` peer_group, type or region."""
        from ews.operations.sector import list_sector

        return list_sector(self._workspace, as_period(period), by, as_day(as_of)).to_frame()

    def stress(
        self,
        scenario: str | PathLike[str] | None = None,
        *,
        bank: BanksAsked = None,
        as_of: Day | None = None,
        **changes: object,
    ) -> pd.DataFrame:
        """Each bank under a scenario, whose keys can be changed: `stress(npl_increase=0.5)`."""
        from ews.operations.stress import stress

        review = stress(
            self._workspace, as_scenario(scenario), changes, bank=bank, as_of=as_day(as_of)
        )
        return review.listing.to_frame()

    def scenarios(self) -> pd.DataFrame:
        """The shipped and saved scenarios of a stress test."""
        from ews.operations.scenarios import list_scenarios

        return list_scenarios(self._workspace).to_frame()
