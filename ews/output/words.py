"""Numbers and dates as people read them. Each function is also a template filter."""

import math
import re
from datetime import date
from typing import NamedTuple

from ews.domain.indicator import Indicator, ShownAs
from ews.domain.phrases import listed, mid_sentence
from ews.language import current_language, figure, later, tr, trc, written_date
from ews.language.recorded import localised

MISSING = "–"
WIDEST_FIGURE = 9
ISO_DATE = re.compile(r"(?<![^\s(«])\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d(?![\w-])")
CUT_AT = (
    re.compile(r"[.;] (?=\D)"),
    re.compile(r"[,:] (?=\D)"),
    re.compile(r"(?<=[^\W\d]) (?=[^\W\d])"),
)


class Scale(NamedTuple):
    """A unit for large amounts: as in 12.3 billion, as in 12.3bn, and at the head of a table."""

    size: float
    in_full: str
    in_short: str
    plural: str

    @property
    def caption(self) -> str:
        """Write "millions of USD"."""
        scale, currency = tr(self.plural), current_language().currency
        if scale and currency:
            return tr("{millions} of {currency}", millions=scale, currency=currency)
        return scale or currency or ""

    def write_short(self, units: float, decimals: int = 1) -> str:
        return tr(self.in_short, figure=number(units / self.size, decimals))


SCALES = (
    Scale(1e12, later("{figure} trillion"), later("{figure}tn"), later("trillions")),
    Scale(1e9, later("{figure} billion"), later("{figure}bn"), later("billions")),
    Scale(1e6, later("{figure} million"), later("{figure}m"), later("millions")),
)
THOUSANDS = Scale(1e3, later("{figure} thousand"), later("{figure}k"), later("thousands"))
UNITS = Scale(1, "{figure}", "{figure}", "")


def number(value: float | None, decimals: int = 0) -> str:
    """Write 1,234.5, with a true minus sign and never a negative zero."""
    if value is None or not math.isfinite(value):
        return MISSING
    return figure(value, f"z,.{decimals}f").replace("-", "−")


def statistic(value: float | None, decimals: int = 3) -> str:
    """Write a number of any size in a narrow column, and never a small one as zero."""
    if value and math.isfinite(value) and not 10**-decimals <= abs(value) < 1e7:
        return _scientific(value) if decimals or abs(value) > 1 else "0"
    return number(value, decimals)


def percent(fraction: float | None, decimals: int = 1) -> str:
    """Write a share, and never some as none or most as all."""
    if fraction is None or not math.isfinite(fraction):
        return MISSING
    least, spec = 10 ** -(decimals + 2), f"z,.{decimals}%"
    if 0 < fraction < 1 and round(fraction * 100, decimals) in (0, 100):
        return f"<{figure(least, spec)}" if fraction < 0.5 else f">{figure(1 - least, spec)}"
    return figure(fraction, spec).replace("-", "−")


def probability(fraction: float | None) -> str:
    """Write an estimate, which is never certain and so never 0% or 100%."""
    if fraction is not None and fraction < 0.001:
        return f"<{percent(0.001)}"
    return f">{percent(0.999)}" if fraction is not None and fraction > 0.999 else percent(fraction)


def p_value(value: float | None) -> str:
    return f"<{number(0.001, 3)}" if value is not None and value < 0.001 else number(value, 3)


def percentile(fraction: float | None) -> str:
    """Write a place among peers from 1 to 99."""
    return MISSING if fraction is None else str(min(99, max(1, round(fraction * 100))))


def shown(indicator: Indicator, value: float | None) -> str:
    """Write an indicator's value so that it fits a narrow column."""
    if value is None:
        return MISSING
    text = indicator.show(value).replace("-", "−")
    if len(text) <= WIDEST_FIGURE - text.count("\xa0") or not math.isfinite(value):
        return text
    is_percent = indicator.shown_as == ShownAs.PERCENT
    value *= 100 if is_percent else 1
    fewer = [number(value, 1)] if is_percent and abs(value) < 1000 else []
    text = next((e for e in [*fewer, number(value)] if len(e) < WIDEST_FIGURE), _scientific(value))
    if is_percent:
        return current_language().percent.format(text)
    return text + "×" * (indicator.shown_as == ShownAs.TIMES)


def amount(units: float | None) -> str:
    """Write a sum of money, given in single currency units, as USD 12.3 billion."""
    if units is None or not math.isfinite(units):
        return MISSING
    scale = scale_for(abs(units), least=1, smallest=UNITS)
    return with_currency(tr(scale.in_full, figure=number(units / scale.size, int(scale.size > 1))))


def short_amount(units: float | None) -> str:
    """Write 12.3bn, for a column or chart whose heading names the currency."""
    if units is None or not math.isfinite(units):
        return MISSING
    scale = scale_for(abs(units), least=1, smallest=THOUSANDS if abs(units) >= 1e4 else UNITS)
    return scale.write_short(units, int(scale.size > 1))


def with_currency(money: str) -> str:
    currency = current_language().currency
    return tr("{currency}\xa0{amount}", currency=currency, amount=money) if currency else money


def naming_currency(heading: str) -> str:
    """Write "Assets, USD", above short amounts."""
    return ", ".join(filter(None, [heading, current_language().currency]))


def scale_for(largest: float, least: int = 100, smallest: Scale = THOUSANDS) -> Scale:
    """Return the largest unit in which a table's largest amount is at least `least`."""
    return next((each for each in SCALES if largest >= least * each.size), smallest)


def day(value: date | str | None) -> str:
    """Write 31 March 2009."""
    return _dated(value, trc("CLDR date pattern", "d MMMM y"))


def short_day(value: date | str | None) -> str:
    """Write 31 Mar 2009."""
    return _dated(value, trc("CLDR date pattern", "d MMM y"))


def month(value: date | str) -> str:
    """Write March 2009, as it stands alone. In some languages it cannot follow a preposition."""
    return _dated(value, trc("CLDR date pattern", "LLLL y"))


def short_month(value: date | str) -> str:
    return _dated(value, trc("CLDR date pattern", "LLL y"))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    text = localised(text).strip()
    return capitalised(text) + ("" if text.endswith((".", "!", "?", "…")) else ".")


def first_sentence(text: str) -> str:
    return sentence(localised(text).partition(". ")[0])


def shortened(text: str, most: int) -> str:
    """Cut a long text after a sentence or clause, else after a word, and never inside a figure."""
    if len(text := localised(text)) <= most:
        return text
    for boundary in CUT_AT:
        if ends := [each.start() for each in boundary.finditer(text, most // 3, most)]:
            return f"{text[: ends[-1]]}…"
    return f"{text[:most]}…"


def typeset(text: str) -> str:
    """Give a recorded sentence true minus signs, and its dates in words."""
    return ISO_DATE.sub(_in_words, re.sub(r"(?<=[ (])-(?=\d)", "−", localised(text)))


def _in_words(iso_date: re.Match[str]) -> str:
    try:
        return day(iso_date[0])
    except ValueError:
        # It may be someone's own text, and no day of the calendar.
        return iso_date[0]


def _scientific(value: float) -> str:
    digits, exponent = figure(value, ".2e").split("e")
    return f"{digits}e{int(exponent)}".replace("-", "−")


def _dated(value: date | str | None, pattern: str) -> str:
    if not value:
        return MISSING
    return written_date(
        date.fromisoformat(value[:10]) if isinstance(value, str) else value, pattern
    )


FILTERS = {
    each.__name__: each
    for each in (
        number, statistic, percent, shown, probability, p_value, percentile, amount,
        short_amount, day, short_day, month, short_month, listed, mid_sentence,
        with_currency, naming_currency, capitalised, sentence, first_sentence,
        shortened, typeset,
    )
}  # fmt: skip
