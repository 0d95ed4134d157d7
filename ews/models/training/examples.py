"""The labelled filings that a model may learn from, and a weighted sample of them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Final

import numpy as np
import pandas as pd

from ews.domain.built_in import CORE_RATIOS
from ews.domain.vocabulary import Labels, Preset
from ews.errors import EwsError, nearest
from ews.language import later
from ews.language.recorded import digits, joined, percentage, recorded, recorded_n, suggestion
from ews.models.classical.sample import FitError
from ews.models.linear import Flags
from ews.models.training.clusters import cluster_labels
from ews.models.training.history import ERODES, History, has_adverse
from ews.sector.solvency import NEGATIVE_EQUITY, is_insolvent
from ews.settings import Settings

LEAST_UNSOUND_BANKS: Final = {Preset.SECTOR: 10, Preset.PAPER: 2}
SEED: Final = 0
# Each stratum of the sample has this many filings at most.
STRATUM_ROWS: Final = 10_000
# A threshold that more of the filings breach describes the sector, not its unsound banks.
MAX_BREACHED_SHARE: Final = 0.25


@dataclass(frozen=True)
class Examples:
    """`rows` are the filings of `History.outcomes` whose label is known, with `unsound` added."""

    labels: Labels
    rows: pd.DataFrame
    meaning: str
    notes: list[str]

    def banks(self, outcome: str) -> int:
        return int(self.rows.loc[self.rows[outcome], "bank"].nunique())

    @cached_property
    def sample(self) -> pd.DataFrame:
        """Draw rows evenly from four strata, each with the `weight` of all that it stands for.

        The sound years of banks that were once unsound are a stratum because they are the hard
        cases: few in number, and where the cut-off falls.
        """
        rows = self.rows
        once_unsound = rows["bank"].isin(rows.loc[rows["unsound"], "bank"])
        strata = np.select([rows["event"], rows["unsound"], once_unsound], [0, 1, 2], 3)
        random = np.random.default_rng(SEED)
        weights = np.zeros(len(rows))
        for stratum in np.unique(strata):
            members = np.flatnonzero(strata == stratum)
            drawn = random.choice(members, min(len(members), STRATUM_ROWS), replace=False)
            weights[drawn] = len(members) / len(drawn)
        return rows[weights > 0].assign(weight=weights[weights > 0])


def check_enough(examples: Examples | None, history: History, settings: Settings) -> None:
    """Refuse too few unsound banks for a fit that has no starter beside it."""
    least = LEAST_UNSOUND_BANKS.get(settings.models.preset, 0)
    if examples and (found := examples.banks("unsound")) < least:
        too_few = recorded_n(
            "A model of the sector's own needs {count} unsound bank to learn from, and the outcomes"
            " known on {day} show {found}. Load earlier filings and failures.",
            "A model of the sector's own needs {count} unsound banks to learn from, and the"
            " outcomes known on {day} show {found}. Load earlier filings and failures.",
            least,
            day=history.as_of,
            found=found,
        )
        raise FitError(joined([*examples.notes, too_few]))


def label(history: History, settings: Settings) -> Examples:
    labels, horizon = settings.models.chosen_labels, settings.horizon_months
    rows = history.outcomes(horizon)
    tests, notes = list[str](), list[str]()
    if labels == Labels.CLUSTERS:
        try:
            return _by_clusters(history, rows)
        except FitError as refusal:
            if settings.models.labels or not rows["event"].any():
                raise
            labels = Labels.EVENTS
            instead = recorded("Events were used in place of the paper's clusters.")
            notes.append(joined([str(refusal), instead]))
    unsound, settled = rows["event"], rows["settled"]
    further: list[str] = []
    if labels == Labels.EROSION:
        insolvent = is_insolvent(history.values_of(rows, [NEGATIVE_EQUITY]))
        unsound = unsound | insolvent | history.erodes_within(horizon)
        further.append(ERODES)
        if not has_adverse(history.events):
            # A bank that vanishes may have failed, so it is no example of a sound one.
            is_known = unsound | ~history.stop_within(horizon)
            settled = settled & history.sees_through(horizon) & is_known
    if labels != Labels.EVENTS:
        breached, tests, notes = _breaches(history, settings)
        unsound = unsound | history.breaches_within(breached, horizon)
    if tests:
        further.append(recorded("reports any of: {thresholds}", thresholds=joined(tests, "; ")))
    return Examples(
        labels, rows.assign(unsound=unsound)[settled], _meaning(horizon, further), notes
    )


def _meaning(months: int, further: list[str]) -> str:
    if not further:
        return recorded_n(
            "Within {count} month the bank fails or is in distress.",
            "Within {count} months the bank fails or is in distress.",
            months,
        )
    first, *others = further
    does = recorded("{one}, or {other}", one=first, other=others[0]) if others else first
    return recorded_n(
        "Within {count} month the bank fails or is in distress, or {does}.",
        "Within {count} months the bank fails or is in distress, or {does}.",
        months,
        does=does,
    )


def declared_signs(history: History) -> dict[str, int]:
    return {key: each.riskier.sign for key, each in history.indicators.items()}


def check_indicator(key: str, setting: str, history: History) -> None:
    if key not in history.indicators:
        fault = recorded(
            "{setting} in ews.toml names {key}, which is no indicator.",
            setting=f"models.{setting}",
            key=key,
        )
        raise EwsError(joined([fault, suggestion(nearest(key, history.indicators))]))


def _breaches(history: History, settings: Settings) -> tuple[Flags, list[str], list[str]]:
    """Return the filings that breach a threshold, the thresholds in words, and notes."""
    breached = np.zeros(len(history.filings), bool)
    tests, notes = list[str](), list[str]()
    for side, words, beyond, limits in (
        ("below", later("{indicator} below {limit}"), np.less, settings.models.unsound_below),
        ("above", later("{indicator} above {limit}"), np.greater, settings.models.unsound_above),
    ):
        for key, limit in limits.items():
            check_indicator(key, f"unsound_{side}", history)
            indicator, values = history.indicators[key], history.values_of(history.filings, [key])
            test = recorded(
                words, indicator=indicator.recorded_phrase, limit=digits(indicator.show(limit))
            )
            breaches, known = beyond(values[key].to_numpy(), limit), values[key].count()
            if breaches.sum() > MAX_BREACHED_SHARE * known:
                share = breaches.sum() / known
                notes.append(
                    recorded(
                        "{share} of filings have {threshold}, too many to be called unsound.",
                        share=percentage(share),
                        threshold=test,
                    )
                )
            elif known:
                breached |= breaches
                tests.append(test)
    return breached, tests, notes


def _by_clusters(history: History, rows: pd.DataFrame) -> Examples:
    """A cluster describes the filing itself, so there is no outcome to wait for."""
    groups = cluster_labels(history.values_of(rows, CORE_RATIOS), declared_signs(history))
    labelled = rows.assign(unsound=groups == "unsound", event=False, failed=False)
    meaning = recorded("The filing is in the weakest of three clusters of the fifteen ratios.")
    note = recorded("Agreement with clusters is not a record of accuracy.")
    return Examples(Labels.CLUSTERS, labelled, meaning, [note])
