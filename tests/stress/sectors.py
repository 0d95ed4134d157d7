"""Stress tests on sectors that are written out in the tests."""

from dataclasses import replace
from datetime import date

import pandas as pd

from ews.assess import assess
from ews.settings import Settings
from ews.stress.brief import BriefAssessment
from ews.stress.judging import books_of
from ews.stress.outcome import stress_test
from ews.stress.scenario import Scenario
from ews.stress.shocked import Shock
from tests.ratios.sectors import sector_of

CAPITAL = ("total_equity", "tier1_capital", "cet1_capital", "regulatory_capital")
BANK = {
    "total_assets": 1000,
    **dict.fromkeys(CAPITAL, 100),
    "risk_weighted_assets": 800,
    "nonperforming_loans": 120,
}
CREDIT = {"npl_increase": 0.5, "provision_rate": 0.75}


def unshocked(*rows, register=None, jurisdiction=None, **settings):
    sector = sector_of(*rows, register=register, jurisdiction=jurisdiction)
    filings = sector.filings.assign(version=1, available_on=pd.Timestamp("2024-01-15"))
    sector = replace(sector, filings=filings, as_of=date(2024, 1, 31))
    return BriefAssessment.of(assess(sector, None, Settings.model_validate(settings)))


def under(scenario, *rows, **options):
    """Bank A's result."""
    return stress_test(unshocked(*rows, **options), Scenario(**scenario), ["A"]).banks.loc["A"]


def shocked(before, scenario):
    """The ordinary assessment of the shocked sector."""
    return assess(Shock(books_of(before), scenario).sector(), before.model, before.settings)
