"""What a scenario may say. The method is that of the IMF's working paper 07/59 (Cihak, 2007)."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Annotated, Any, Final, Self

from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from ews.domain.items import ITEMS
from ews.language import figure, later, tr
from ews.language.numbers import TYPED_NUMBER, with_point
from ews.settings.section import Section

MOST_WRITE_OFFS: Final = 50
GIVE_A_SHARE: Final = later("give a share from {least} to {most}, written like 25% or 0.25.")
# These can be written off too, but are no part of gross loans.
OTHER_ASSETS: Final = (
    *("securities", "cash", "due_from_banks", "fed_funds_sold"),
    *("trading_assets", "foreclosed_real_estate"),
)
LOANS: Final = (
    *(key for key in ITEMS if key.endswith("_loans")),
    *("past_due_30_89", "largest_exposures"),
)
# The keys that give a shock its size, beside `loan_losses`. The rest are assumptions.
SIZES: Final = (
    *("npl_increase", "default_rate", "rate_rise"),
    *("depreciation", "fx_default_rate", "deposit_outflow"),
)


def _can_be_lost(key: str) -> str:
    if key in ITEMS and key not in (*LOANS, *OTHER_ASSETS):
        raise ValueError("this is no loan or investment, so it cannot be written off.")
    return key


def _as_number(given: object) -> object:
    """Read 25%, and a number as the reader writes it."""
    if isinstance(given, bool):
        return None
    typed = isinstance(given, str) and re.fullmatch(rf"\s*({TYPED_NUMBER})\s*(%?)\s*", given)
    return float(with_point(typed[1]) + "e-2" * bool(typed[2])) if typed else given


def _from(low: float, high: float, advice: str = GIVE_A_SHARE) -> WrapValidator:
    def checked(given: object, as_float: ValidatorFunctionWrapHandler) -> float:
        with suppress(ValidationError):
            if low <= (value := as_float(_as_number(given))) <= high:
                return float(value)
        least, most = (figure(e, ",.0%" if advice == GIVE_A_SHARE else "g") for e in (low, high))
        raise ValueError(tr(advice, least=least, most=most))

    return WrapValidator(checked)


Share = Annotated[float, _from(0, 1)]
Years = Annotated[float, _from(0, 30, later("give a number from {least} to {most}."))]
Amount = Annotated[float, _from(0, 1e18, later("give an amount that is not negative."))]
Asset = Annotated[str, Field(max_length=100), AfterValidator(_can_be_lost)]


class Scenario(Section):
    """Shares are fractions. Each shock acts on the figures as they were filed."""

    title: str = Field("", max_length=200)
    source: str = Field("", max_length=1000, description="Where the sizes come from.")
    npl_increase: Annotated[float, _from(0, 10)] = Field(0, title=later("Rise in bad loans"))
    default_rate: Share = Field(0, title=later("Good loans that turn bad"))
    provision_rate: Share = Field(0.5, title=later("Loss on new bad loans"))
    loan_losses: dict[Asset, Share] = Field({}, max_length=MOST_WRITE_OFFS)
    rate_rise: Annotated[float, _from(-0.5, 0.5)] = Field(0, title=later("Rise in interest rates"))
    assumed_duration: Years | None = Field(None, title=later("Years of duration, if none is filed"))
    depreciation: Annotated[float, _from(-0.9, 10)] = Field(
        0, title=later("Rise in foreign currency’s price")
    )
    fx_default_rate: Share = Field(0, title=later("Foreign-currency loans that turn bad"))
    deposit_outflow: Share = Field(0, title=later("Deposits withdrawn"))
    securities_haircut: Share = Field(0.1, title=later("Loss on securities sold"))
    capital_injection: Amount = Field(0, title=later("New capital"))
    profit_retained: Share = Field(0, title=later("Last year’s result earned again"))
    tax_rate: Share = Field(0, title=later("Tax on the loss or gain"))

    @property
    def sizes(self) -> dict[str, float]:
        """The shocks that it has, by the keys that set them."""
        written_off = {f"loan_losses.{item}": share for item, share in self.loan_losses.items()}
        sizes = {key: getattr(self, key) for key in SIZES} | written_off
        return {key: size for key, size in sizes.items() if size}

    def with_changes(self, changes: Mapping[str, Any], name_of: Callable[[str], str] = str) -> Self:
        """Return it with other values. One item's loss has a key such as loan_losses.fx_loans."""
        stated = self.model_dump()
        for key, value in changes.items():
            table, _, item = key.partition(".")
            if table == "loan_losses" and item and isinstance(stated[table], Mapping):
                stated[table] = {**stated[table], item: value}
            else:
                stated[key] = value
        return self.checked(stated, tr("The scenario"), name_of)
