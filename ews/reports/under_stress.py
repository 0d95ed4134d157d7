"""What a bank's report says of the stress test that its run recorded."""

from collections.abc import Iterator
from typing import NamedTuple

from ews.domain.built_in import BUILT_IN
from ews.domain.stress import UnderStress
from ews.language import figure, tr
from ews.output import words
from ews.reports.scenarios import SHOCKS, shocks_in_words
from ews.stress.scenario import Scenario


class StressNote(NamedTuple):
    result: str
    scenario: str


def note_on(recorded: UnderStress, amount_unit: int) -> StressNote:
    # A later release may bound the keys otherwise, and must still word an old record.
    scenario = Scenario.model_construct(**recorded.scenario)
    said = [tr("The scenario is illustrative."), *shocks_in_words(scenario, amount_unit)]
    if scenario.assumed_duration is not None:
        years = figure(scenario.assumed_duration, "g")
        said.append(tr("Where no duration is filed, it is taken as {years} years.", years=years))
    keys = dict.fromkeys(each.key.partition(".")[0] for each in recorded.lacks)
    if lacking := words.listed([words.mid_sentence(tr(SHOCKS[k])) for k in keys if k in SHOCKS]):
        said.append(tr("Not assessed in full, for want of figures: {shocks}.", shocks=lacking))
    return StressNote(" ".join(_result(recorded, tr(scenario.title), amount_unit)), " ".join(said))


def _result(bank: UnderStress, title: str, unit: int) -> Iterator[str]:
    amount = words.amount(abs(bank.loss) * unit)
    if bank.loss < 0:
        yield tr("In the scenario “{title}” it would gain {amount}.", title=title, amount=amount)
    else:
        yield tr("In the scenario “{title}” it would lose {amount}.", title=title, amount=amount)
    if bank.after is not None:
        yield tr(
            "Its {ratio} would go from {before} to {after}.",
            ratio=BUILT_IN[bank.ratio].phrase,
            before=words.percent(bank.before),
            after=words.percent(bank.after),
        )
    if bank.capital_shortfall:
        amount = words.amount(bank.capital_shortfall * unit)
        yield tr("It would need {amount} of new capital to meet its minima.", amount=amount)
    if bank.liquidity_shortfall:
        amount = words.amount(bank.liquidity_shortfall * unit)
        yield tr("It could not pay {amount} of withdrawals.", amount=amount)
    if bank.breaking_point:
        times = words.number(max(bank.breaking_point, 0.01), 2)
        yield tr("It falls short at {multiple} times these shocks.", multiple=times)
    elif bank.breaking_point == 0:
        yield tr("It falls short before any shock.")
