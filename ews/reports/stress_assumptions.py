"""What a stress test took for granted, so that a reader can weigh it."""

from collections.abc import Iterator, Sized
from typing import Final

from ews.language import figure, tr, trc, trn
from ews.output import words
from ews.reports.reasons.figures import spelt
from ews.reports.scenarios import item_in_words
from ews.stress.minima import LARGEST_MULTIPLE
from ews.stress.outcome import Outcome

# The inputs that a source may only estimate, and the shock that reads each.
STOOD_IN_FOR: Final = {
    "securities_duration": "rate_rise",
    "repricing_gap": "rate_rise",
    "net_open_position": "depreciation",
}


def of_the_method(outcome: Outcome) -> Iterator[str]:
    yield tr(
        "The shocks fall at once on each bank’s latest filing. No bank reacts, and none harms"
        " another."
    )
    if not outcome.scenario.profit_retained and not outcome.scenario.tax_rate:
        yield tr("Neither profit nor tax relief softens the loss.")
    elif not outcome.scenario.profit_retained:
        yield tr("No profit softens the loss.")
    elif not outcome.scenario.tax_rate:
        yield tr("No tax relief softens the loss.")
    if outcome.before.model:
        yield tr("Each bank is judged by its own limits and the model, against unshocked peers.")
    else:
        yield tr(
            "Each bank is judged by its own limits and its weakest component, against unshocked"
            " peers."
        )
    yield tr("The capital shortfall restores the legal minima, without buffers.")
    yield tr(
        "The breaking point is the multiple of the shocks at which capital or cash first falls"
        " short. None is given above {largest}.",
        largest=LARGEST_MULTIPLE,
    )


def of_the_filings(outcome: Outcome) -> Iterator[str]:
    scenario, assessed = outcome.scenario, outcome.assessed

    def whom(banks: Sized) -> str:
        if len(outcome.banks) == 1:
            return trc("in brackets, whom an assumption concerns", "this bank")
        return trn("{count} bank", "{count} banks", len(banks))

    if banks := outcome.assumed_duration:
        yield tr(
            "A duration of {years} years is assumed for securities where none is filed ({banks}).",
            years=figure(scenario.assumed_duration or 0, "g"),
            banks=whom(banks),
        )
    stand_ins = outcome.before.sector.stand_ins
    for item, shock in STOOD_IN_FOR.items():
        if item in stand_ins and getattr(scenario, shock):
            yield tr(
                "Where no figure is filed for {item}, it is estimated as {formula}. That may be"
                " far out.",
                item=item_in_words(item),
                formula=spelt(stand_ins[item]),
            )
    if len(thin := assessed[assessed["on_book_equity"] == 1]):
        yield tr(
            "The limit on equity to assets serves where no legal minimum can be computed"
            " ({banks}).",
            banks=whom(thin),
        )
    if banks := outcome.carried:
        yield tr(
            "An earlier filing gives an item that the latest lacks ({banks}).", banks=whom(banks)
        )
    if ratios := words.listed([each.phrase for each in outcome.unmoved]):
        yield tr("Judged as filed, for want of the amounts behind them: {ratios}.", ratios=ratios)
    yield from _on_older_filings(outcome)
    if len(assessed) > len(outcome.counted):
        yield tr("Totals count a group once, and not again with its members.")


def _on_older_filings(outcome: Outcome) -> Iterator[str]:
    behind, day = outcome.assessed["period"] < outcome.period, words.day(outcome.period)
    if behind.any() and len(outcome.banks) == 1:
        yield tr(
            "This bank has no usable filing for {day}, and is tested on an older one.", day=day
        )
    elif behind.any():
        loss = outcome.counted["loss"][behind].sum() * outcome.before.settings.amount_unit
        yield trn(
            "{count} bank has no usable filing for {day} and is tested on an older one, with a"
            " loss of {amount}. If it has since merged, it counts twice until that is recorded.",
            "{count} banks have no usable filing for {day} and are tested on an older one, with a"
            " loss of {amount}. Any that has since merged counts twice until that is recorded.",
            int(behind.sum()),
            day=day,
            amount=words.amount(loss),
        )
