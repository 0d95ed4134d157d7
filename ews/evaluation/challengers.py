"""How the challengers' verdicts differ from the active model's."""

from collections.abc import Sequence

import pandas as pd

from ews.domain.models import ChallengerComparison, ChallengerScore
from ews.domain.scores import ScoreSummary
from ews.models.linear import plain


def compare_challengers(
    scores: Sequence[ScoreSummary], challengers: Sequence[ChallengerScore]
) -> list[ChallengerComparison]:
    rows = [(each.bank_id, each.flagged, each.score) for each in scores]
    active = pd.DataFrame(rows, columns=["bank_id", "flagged", "score"])
    theirs = pd.DataFrame(challengers, columns=ChallengerScore._fields)
    both = theirs.merge(active, on="bank_id", suffixes=("", "_active"))
    return [_compared(int(model_id), rows) for model_id, rows in both.groupby("model_id")]


def _compared(model_id: int, both: pd.DataFrame) -> ChallengerComparison:
    flagged, by_active = both["flagged"], both["flagged_active"]
    ranks = both[["score", "score_active"]].astype(float).corr("spearman")
    return ChallengerComparison(
        model_id=model_id,
        banks=len(both),
        flagged=int(flagged.sum()),
        flagged_by_both=int((flagged & by_active).sum()),
        only_challenger=int((flagged & ~by_active).sum()),
        only_active=int((~flagged & by_active).sum()),
        rank_correlation=plain(ranks.iloc[0, 1]),
    )
