"""The usual judgement, without the explanations that a stress test never shows."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Final, Self

import pandas as pd

from ews.alerts.severity import STANDS_OUT_BY
from ews.assess import Assessment
from ews.domain.alerts import Finding
from ews.domain.scores import Score
from ews.models.accounts import Account, Scoring
from ews.models.model import Model
from ews.models.reasons import POINT_DECIMALS, explain, peer_medians, weightiest_points
from ews.models.scoring import model_inputs, score_banks, with_every_column
from ews.models.weakest import rank_in_turn
from ews.ratios.standing import Standing

# With no model a score is a place in the sector, so each bank is shocked while the others stay put.
# Of more banks than this, several share a turn. That moves a place by half a percentile at most.
MOST_TURNS: Final = 200


def turns_of(banks: pd.Index) -> pd.Series:
    return pd.Series(range(len(banks)), banks) % MOST_TURNS


@dataclass(frozen=True)
class BriefAssessment(Assessment):
    """It has the same findings, at the same severities, in a third of the time.

    among: the sector whose banks these are compared with, if not with each other.
    """

    among: "BriefAssessment | None" = None

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        return cls(*(getattr(assessment, each.name) for each in fields(Assessment)))

    @cached_property
    def found(self) -> list[Finding]:
        return self.findings()

    @cached_property
    def scoring(self) -> Scoring:
        if self.among and not self.model:
            sector = self.among.standing
            return with_every_column(rank_in_turn(self.standing, sector, turns_of(sector.banks)))
        return score_banks(self.model, self.standing, self.settings, self._explain)

    @property
    def median_score(self) -> float:
        return self.among.median_score if self.among else super().median_score

    def _explain(
        self,
        model: Model,
        values: pd.DataFrame,
        as_defined: Standing,
        standing: Standing,
        verdicts: pd.DataFrame,
    ) -> dict[str, Account]:
        """Reasons decide only where the starter's flag and probability are both silent."""
        accounts = dict.fromkeys(values.index.tolist(), Account())
        banks = values.index[~verdicts["flagged"] & verdicts["probability"].isna()]
        if not model.starter or banks.empty:
            return accounts
        peers = (self.among or self)._peers.reindex(banks).fillna(dict(model.filling.medians))
        points = weightiest_points(model, values.loc[banks], peers)
        # No other bank can stand out for one component. Reasons round their points.
        if (banks := banks[points.round(POINT_DECIMALS) >= STANDS_OUT_BY]).empty:
            return accounts
        own = (values.loc[banks], as_defined, standing, verdicts.loc[banks])
        return accounts | explain(model, *own, peers.loc[banks])

    @cached_property
    def _peers(self) -> pd.DataFrame:
        if self.model is None:
            return pd.DataFrame()
        inputs = model_inputs(self.model, self.standing)
        values = inputs.used.where(inputs.typical.isna())[self.verdicts["score"].notna()]
        return peer_medians(self.model, values, self.standing)

    def _scores(self) -> Iterator[Score]:
        for summary in self._summaries():
            account = self._accounts[summary["bank_id"]]
            yield Score(
                **summary,
                periods_behind=self.calendar.periods_behind(summary["bank_id"], summary["period"]),
                unscorable=account.unscorable,
                reasons=account.reasons,
                inputs={}, components={}, percentiles={}, components_year_ago={}, rules={},
                changes=(), caveats=(), explanation=None,
            )  # fmt: skip
