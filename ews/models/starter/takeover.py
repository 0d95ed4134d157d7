"""Which model a sector gets: the starter, which its own fit takes over from as evidence grows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final, Self

import pandas as pd

from ews.domain.models import Evidence, StarterShare
from ews.domain.vocabulary import Labels, Preset
from ews.language.recorded import joined, recorded, recorded_n
from ews.models.classical.sample import FitError
from ews.models.scoring import model_inputs
from ews.models.starter.adapt import adapt
from ews.models.starter.blend import blend, cut_off, without_cutoffs
from ews.models.starter.inputs import candidates, inputs_among, is_known
from ews.models.starter.lessons import Lesson
from ews.models.training.examples import Examples, check_enough, label
from ews.models.training.fit import Training, assemble, fit_model, not_excluded, with_probability
from ews.models.training.history import History
from ews.models.training.sector_rule import BANKS_PER_VARIABLE
from ews.ratios.standing import Standing
from ews.sector.calendar import current_period
from ews.settings import Settings

# Among fewer banks, a bank's place says too little. A sector keeps the starter as some of them go.
LEAST_BANKS, LEAST_LIVE_BANKS = 12, 6
# A bank that only erodes or breaches a threshold counts for this much of one that fails.
WITHOUT_AN_EVENT: Final = 1 / 3
# The count at which the own fit stands alone. It is less where the starter knows few of the inputs.
NEEDED, NEEDED_BESIDE_A_STRANGER, FEW_INPUTS = 150.0, 50.0, 3
# The weight rises as n / (n + k), where k is this share of the count that is needed.
HALF_WAY: Final = 0.2


@dataclass(frozen=True)
class Learnt:
    """What a sector's own history teaches. It has no `own` fit where that is too little."""

    history: History
    examples: Examples | None
    own: Training | None
    why_not: str | None = None

    @classmethod
    def of(cls, history: History, settings: Settings) -> Self:
        preset = settings.models.preset
        if preset == Preset.STARTER:
            return cls(history, None, None)
        examples = None if preset == Preset.KAZAKHSTAN else label(history, settings)
        if not examples or preset == Preset.PAPER or examples.labels == Labels.CLUSTERS:
            check_enough(examples, history, settings)
            return cls(history, examples, fit_model(history, examples, settings))
        if examples.banks("unsound") < BANKS_PER_VARIABLE:
            return cls(
                history,
                examples,
                None,
                recorded("A fit needs {number} of them.", number=BANKS_PER_VARIABLE),
            )
        try:
            return cls(history, examples, fit_model(history, examples, settings))
        except FitError as error:
            return cls(history, examples, None, str(error))

    def model_for(
        self, standing: Standing, lessons: Sequence[Lesson], settings: Settings
    ) -> Training:
        """Return the model for these banks. A FitError says why there is none."""
        if alone := self.own_alone(settings):
            return alone
        try:
            values = _starter_inputs(self.history, standing, settings)
        except FitError as no_starter:
            return self._without_starter(str(no_starter), settings)
        indicators = self.history.indicators
        knows_few = sum(is_known(indicators[key]) for key in values) < FEW_INPUTS
        evidence = _evidence(self.examples, knows_few=knows_few) if self.examples else None
        sources = tuple(each.source for each in lessons)
        unfitted = self.why_not if evidence and evidence.unsound_banks else None
        period = current_period(standing.ledger.filings).isoformat()
        share = StarterShare(sources, period, evidence, unfitted)
        if self.own and share.own_weight == 1:
            return self.own

        scorers, own = adapt(lessons, values, indicators), self.own.model if self.own else None
        filling, equations, ranker = blend(scorers, own, share.own_weight) if own else scorers
        model = assemble(self.history, settings, filling, without_cutoffs(equations), ranker)
        today = model_inputs(model, standing).used
        rule = cut_off(model, today, own, share.own_weight, settings)
        model = replace(model, rule=rule, starter=share)
        if not self.own or not self.examples:
            return Training(model, has_ranker=True, today=today)
        model, notes = with_probability(model, self.history, self.examples)
        return replace(self.own, model=model, notes=notes, today=today)

    def own_alone(self, settings: Settings) -> Training | None:
        """Return the own fit if it needs no starter beside it, whatever today's banks are like."""
        if settings.models.preset != Preset.SECTOR or not self.examples:
            return self.own
        is_clustered = self.examples.labels == Labels.CLUSTERS
        is_enough = is_clustered or _evidence(self.examples, knows_few=False).weight == 1
        return self.own if is_enough else None

    def _without_starter(self, no_starter: str, settings: Settings) -> Training:
        try:
            check_enough(self.examples, self.history, settings)
        except FitError as too_few:
            raise FitError(joined([no_starter, str(too_few)])) from None
        if not self.own:
            raise FitError(joined([no_starter, self.why_not]))
        return self.own


def _evidence(examples: Examples, *, knows_few: bool) -> Evidence:
    unsound, with_event = examples.banks("unsound"), examples.banks("event")
    counted = with_event + WITHOUT_AN_EVENT * (unsound - with_event)
    needed = NEEDED_BESIDE_A_STRANGER if knows_few else NEEDED
    weight = (1 + HALF_WAY) * counted / (counted + HALF_WAY * needed)
    return Evidence(unsound, with_event, round(counted, 1), needed, min(round(weight, 2), 1.0))


def _starter_inputs(history: History, standing: Standing, settings: Settings) -> pd.DataFrame:
    if (banks := history.filings["bank"].nunique()) < LEAST_BANKS:
        raise FitError(
            recorded_n(
                "The starter model needs {count} bank, and the sector has {number}.",
                "The starter model needs {count} banks, and the sector has {number}.",
                LEAST_BANKS,
                number=banks,
            )
        )
    if (live := len(standing.banks)) < LEAST_LIVE_BANKS:
        raise FitError(
            recorded_n(
                "The starter model needs {count} live bank, not {number}.",
                "The starter model needs {count} live banks, not {number}.",
                LEAST_LIVE_BANKS,
                number=live,
            )
        )
    values = standing.last_known(not_excluded(candidates(history.indicators), history, settings))
    # Branches have no capital, however many of them there are.
    incorporated = values.drop(standing.branches)
    given_by = incorporated if len(incorporated) >= LEAST_LIVE_BANKS else values
    if not (keys := inputs_among(given_by, history.indicators)):
        raise FitError(
            recorded(
                "The starter model finds no indicator that has a risky side and tells the banks"
                " apart."
            )
        )
    return values[keys]
