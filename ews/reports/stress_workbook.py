"""A stress test as a workbook: every bank, with real numbers."""

from collections.abc import Iterator
from typing import Final

from ews.domain.built_in import BUILT_IN
from ews.language import later, tr, trc
from ews.output import words
from ews.output.listing import Listing
from ews.output.stationery import Stationery
from ews.reports.names import named
from ews.reports.scenarios import label_of_key, say_lack
from ews.reports.stress import CAUSES, COLUMNS, StressReview
from ews.reports.workbooks import AMOUNT, PERCENT, Heading, translated_workbook, with_unit
from ews.stress.figures import RATIOS

HEADINGS: Final = {
    "bank_id": Heading(later("Bank id")),
    "bank_name": Heading(later("Bank name")),
    "period": Heading(later("Period")),
    "total_assets": Heading(later("Total assets"), AMOUNT),
    "loss": Heading(later("Loss"), AMOUNT),
    "capital_shortfall": Heading(later("Capital shortfall"), AMOUNT),
    "liquidity_shortfall": Heading(later("Liquidity shortfall"), AMOUNT),
    "breaking_point": Heading(later("Breaking point"), "0.00"),
    "severity_before": Heading(later("Severity before")),
    "severity_after": Heading(later("Severity after")),
    "breaches": Heading(later("Breaches")),
    "not_assessed": Heading(later("Not assessed")),
    "tax_relief": Heading(later("Tax relief"), AMOUNT),
    "profit": Heading(later("Profit"), AMOUNT),
    "equity_before": Heading(later("Equity before"), AMOUNT),
    "equity_after": Heading(later("Equity after"), AMOUNT),
    "banks": Heading(later("Banks")),
    "banks_assessed": Heading(later("Banks assessed")),
    "banks_partly_assessed": Heading(later("Banks assessed only in part")),
    "banks_short": Heading(later("Banks that fall short")),
    "banks_short_already": Heading(later("Banks that fell short before any shock")),
    "banks_short_of_capital": Heading(later("Banks short of capital")),
    "banks_short_of_cash": Heading(later("Banks short of cash")),
    "banks_insolvent": Heading(later("Insolvent banks")),
    "share_of_assets_short": Heading(later("Share of assets in banks that fall short")),
    "item": Heading(later("Item")),
    "value": Heading(later("Value")),
    "key": Heading(later("Key in a scenario file")),
    "amount": Heading(later("Amount"), AMOUNT),
    "ratio": Heading(later("Ratio")),
    "before": Heading(later("Before"), PERCENT),
    "after": Heading(later("After"), PERCENT),
    "assumption": Heading(later("Assumption")),
}


def workbook_of(review: StressReview, stationery: Stationery) -> bytes:
    outcome, scenario = review.outcome, review.outcome.scenario
    headings, unit = HEADINGS | dict(_composed_headings()), review.amount_unit

    def caption(key: str) -> str:
        text, style = headings[key]
        return with_unit(tr(text), unit) if style == AMOUNT else tr(text)

    summary = [
        (tr("Authority"), tr(stationery.authority)),
        (tr("Marking"), tr(stationery.marking)),
        (tr("Scenario"), tr(scenario.title)),
        (tr("Source"), tr(scenario.source) or None),
        (tr("As of"), outcome.before.sector.as_of),
        (tr("Period"), outcome.period),
        (tr("Amounts are in units of"), unit),
        (tr("Result"), review.headline),
        *((caption(key), total) for key, total in review.totals.items()),
    ]
    keys = scenario.model_dump(exclude={"title", "source", "loan_losses"}) | scenario.sizes
    stated = [(label_of_key(key, unit), value, key) for key, value in keys.items()]
    assumed = [[each] for each in (*review.shocks, *review.assumptions)]
    sheets = {
        trc("sheet", "Summary"): Listing(["item", "value"], summary),
        trc("sheet", "Banks"): Listing.of_records(COLUMNS, _banks(review)),
        trc("sheet", "Equity"): Listing(["item", "amount"], review.steps),
        trc("sheet", "Ratios"): Listing(["ratio", "before", "after"], review.ratios),
        trc("sheet", "Scenario"): Listing(["item", "value", "key"], stated),
        trc("sheet", "Assumed"): Listing(["assumption"], assumed),
        trc("sheet", "Not assessed"): Listing(["not_assessed", "banks"], review.not_assessed),
    }
    return translated_workbook(sheets, headings, unit)


def _composed_headings() -> Iterator[tuple[str, Heading]]:
    for cause, label in CAUSES.items():
        caption = tr("Loss: {cause}", cause=words.mid_sentence(tr(label)))
        yield f"loss_{cause}", Heading(caption, AMOUNT)
    for key in RATIOS:
        label = tr(BUILT_IN[key].label)
        yield f"{key}_before", Heading(tr("{ratio}, before", ratio=label), PERCENT)
        yield f"{key}_after", Heading(tr("{ratio}, after", ratio=label), PERCENT)


def _banks(review: StressReview) -> Iterator[dict[str, object]]:
    """The listing's rows, which are in English, with their words put into the reader's."""
    breaches, lacks = review.breaches(), review.outcome.lacks
    said = {each: " ".join(map(say_lack, each)) for each in set(map(tuple, lacks.values()))}
    for row in review.rows:
        severities = ((key, row[key]) for key in ("severity_before", "severity_after"))
        yield row | {
            **{
                key: each and words.mid_sentence(named(each, "Severity"))
                for key, each in severities
            },
            "breaches": "; ".join(breaches.get(row["bank_id"], ())) or None,
            "not_assessed": said.get(tuple(lacks.get(row["bank_id"], ()))),
        }
