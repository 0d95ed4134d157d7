"""Where each live bank stands: its latest indicators, beside its peers'."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from ews.ratios.indicator import Indicator


@dataclass(frozen=True)
class Standing:
    """Every frame but `bands` is indexed by bank_id, with one row per live bank.

    indicators: those that some live bank has a value for, in the order that reports show them.
    filings: each bank's latest usable filing.
    values, previous: its indicators in that filing and in the one before.
    percentiles: 0 to 1 among peers, where higher is always riskier.
    components, components_year_ago: the same for each CAMEL component.
    bands: peer_group, period, indicator, lower, median, upper: quartiles over recent periods.
    caveats: sentences on annualised income, stand-ins and missing inputs.
    """

    indicators: Mapping[str, Indicator]
    filings: pd.DataFrame
    values: pd.DataFrame
    previous: pd.DataFrame
    peer_group: pd.Series
    percentiles: pd.DataFrame
    components: pd.DataFrame
    components_year_ago: pd.DataFrame
    bands: pd.DataFrame
    caveats: pd.Series
