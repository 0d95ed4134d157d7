"""Indicators that serve the models alone."""

from typing import Final

from ews.ratios.indicator import Indicator

PREDICTORS: Final[tuple[Indicator, ...]] = ()
