"""Ten years of a simulated sector: a boom, a downturn, a recovery and new strain."""

import csv
import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import product
from pathlib import Path
from random import Random
from typing import Final

from ews.domain.periods import month_end
from ews.simulation.bank import Economy, SimulatedBank

# Chosen for a story worth showing: some twenty failures, and several weak banks at the end.
SEED: Final = 13
QUARTERS: Final = 40
BANKS_AT_START: Final = 84
# The banks trade unseen for a while, so that their first filings already differ.
WARM_UP_QUARTERS: Final = 8
MERGER_QUARTERS: Final = (6, 13, 25, 29, 36)

PLACE_STARTS: Final = (
    "Ambel Brack Cindal Dunmer Elsk Fennow Glim Harrol Isk Jorv Kestel Lumen Mirrow Nettel Orrin "
    "Pellam Quill Ravel Sorrel Tarrow Umber Vesper Wyver Yarrel Zennor"
)
PLACE_ENDS: Final = "haven moor wick ford mere stead holm reach"
KINDS: Final = (
    "{} Savings Bank",
    "Bank of {}",
    "{} Commercial Bank",
    "{} Trust Bank",
    "{} Merchants Bank",
    "{} Cooperative Bank",
)
REGIONS: Final = ("North", "East", "South", "West")

Row = dict[str, str | date | int]


@dataclass
class SimulatedSector:
    """Rows in the generic layouts."""

    filings: list[Row] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)
    register: list[Row] = field(default_factory=list)

    def write(self, folder: Path) -> list[Path]:
        """Write filings.csv, events.csv and register.csv, and return their paths."""
        folder.mkdir(parents=True, exist_ok=True)
        tables = {folder / f"{name}.csv": rows for name, rows in vars(self).items() if rows}
        for path, rows in tables.items():
            with path.open("w", encoding="utf-8", newline="") as stream:
                writer = csv.DictWriter(stream, rows[0])
                writer.writeheader()
                writer.writerows(rows)
        return list(tables)


def simulate_sector(
    last_period: date, *, banks: int = BANKS_AT_START, seed: int = SEED
) -> SimulatedSector:
    """Simulate the quarters up to one. The story depends on the seed alone, not on the dates."""
    luck = Random(seed)
    names = _names(banks, luck)
    alive = {bank_id: SimulatedBank(Random(luck.random())) for bank_id in names}
    sector = SimulatedSector(register=_register(alive, names, luck))
    year_to_date: dict[str, Counter[str]] = {}
    for quarter in range(-WARM_UP_QUARTERS, QUARTERS):
        period, economy = month_end(last_period, 3 * (quarter + 1 - QUARTERS)), _economy(quarter)
        for bank_id, bank in alive.items():
            bank.live_through(economy)
            if period.month <= 3 or bank_id not in year_to_date:
                year_to_date[bank_id] = Counter()
            year_to_date[bank_id].update(bank.income)
            if quarter >= 0:
                heading: Row = {"bank_id": bank_id, "bank_name": names[bank_id], "period": period}
                sector.filings.append(heading | _as_filed(bank, year_to_date[bank_id]))
        if 0 <= quarter < QUARTERS - 1:
            for bank_id, event in _exits(alive, quarter, luck):
                day = period + timedelta(days=luck.randint(62, 88))
                sector.events.append({"bank_id": bank_id, "date": day, "event": event})
    return sector


def _economy(quarter: int) -> Economy:
    def downturn(bottom: float, length: float) -> float:
        return math.exp(-(((quarter - bottom) / length) ** 2))

    stress = downturn(bottom=14, length=5) + 0.85 * downturn(bottom=38, length=5)
    return Economy(stress, 0.035 - 0.022 * downturn(bottom=20, length=9))


def _exits(alive: dict[str, SimulatedBank], quarter: int, luck: Random) -> list[tuple[str, str]]:
    """Take the banks that fail or are bought out of `alive`, and name them."""
    exits = [(key, "failure") for key, bank in alive.items() if bank.fails(_economy(quarter))]
    for bank_id, _ in exits:
        del alive[bank_id]
    if quarter in MERGER_QUARTERS and len(alive) > 2:
        bought, buyer = sorted(luck.sample(list(alive), 2), key=lambda key: alive[key].assets)
        alive[buyer].absorb(alive.pop(bought))
        exits.append((bought, "merger"))
    return exits


def _as_filed(bank: SimulatedBank, income: Counter[str]) -> Row:
    figures = {item: round(amount) for item, amount in (bank.balance_sheet() | income).items()}
    return {**figures, "total_liabilities": figures["total_assets"] - figures["total_equity"]}


def _names(banks: int, luck: Random) -> dict[str, str]:
    places = ["".join(parts) for parts in product(PLACE_STARTS.split(), PLACE_ENDS.split())]
    luck.shuffle(places)
    return {
        f"B{number + 1:03}": luck.choice(KINDS).format(places[number % len(places)])
        for number in range(banks)
    }


def _register(banks: dict[str, SimulatedBank], names: dict[str, str], luck: Random) -> list[Row]:
    largest = sorted(banks, key=lambda bank_id: banks[bank_id].assets)[-4:]
    regions = {bank_id: luck.choice(REGIONS) for bank_id in banks}
    return [
        {
            "bank_id": bank_id,
            "bank_name": names[bank_id],
            "region": region,
            "examiner": f"Team {region}",
            "systemic": "yes" if bank_id in largest else "no",
        }
        for bank_id, region in regions.items()
    ]
