"""Nothing runs out of its place on paper, in any language that ships."""

from datetime import date

import pytest
import weasyprint

from ews.language import reading_in, tr
from ews.operations.nightly import run_night
from ews.operations.reports import bank_pdf
from ews.operations.reports.model import model_report
from ews.operations.reports.on_request import monthly_file
from ews.operations.reports.stress import stress_report
from ews.operations.workspace import open_workspace

pytestmark = pytest.mark.parametrize("language", ["en", "ru", "es"])

# In pixels. Text may use its cell's padding, and a hair more.
LEEWAY = 0.5


def overflowing(box, right):
    """Yield each line of text that ends beyond the cell or page that holds it."""
    kind = type(box).__name__
    if kind == "TableCellBox":
        right = min(right, box.border_box_x() + box.border_width())
    if kind == "LineBox" and box.position_x + box.width > right + LEEWAY:
        yield "".join(getattr(each, "text", "") for each in box.descendants())
    elif kind != "MarginBox":
        for child in getattr(box, "children", ()):
            yield from overflowing(child, right)


@pytest.fixture
def overflows(monkeypatch):
    found, write = [], weasyprint.Document.write_pdf

    def measured(document, *arguments, **options):
        for page in (each._page_box for each in document.pages):
            found.extend(overflowing(page, page.content_box_x() + page.width))
        return write(document, *arguments, **options)

    monkeypatch.setattr(weasyprint.Document, "write_pdf", measured)
    return found


def test_a_banks_report_fits(simulated, overflows, language):
    with reading_in(simulated.language(language)):
        for bank_id in ("BUST", "../LONG", "LATE", "BARE"):
            bank_pdf(simulated, bank_id)

    assert overflows == []


@pytest.mark.parametrize("report", [model_report, stress_report])
def test_other_reports_fit(simulated, overflows, tmp_path, report, language):
    report(simulated, language=language, out=tmp_path)

    assert overflows == []


def test_the_monthly_summary_fits_on_one_page(simulated, overflows, pages, language):
    with reading_in(simulated.language(language)):
        _, pdf = monthly_file(simulated, "pdf")

        assert pages(pdf)[1].startswith(tr("The sector in figures"))
    assert overflows == []


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_scorecards_figures_stay_under_their_headings(
    simulated_copy, monkeypatch, paper, language
):
    labels = [
        "X",
        "Cash and balances held with the central bank, less what is pledged",
        "WWW " * 20,
    ]
    own = "".join(
        f'[indicators.own{n}]\nlabel = "{label}"\nformula = "-{10**n} * cash / total_assets"\n'
        'component = "liquidity"\nriskier = "lower"\n'
        for n, label in enumerate(labels)
    )
    (simulated_copy.root / "ews.toml").write_text(f'[reports]\npaper = "{paper}"\n{own}')
    workspace = open_workspace(simulated_copy.root, clock=simulated_copy.clock)
    run_night(workspace, as_of=date(2024, 12, 3), reports=False)
    boxes, write = [], weasyprint.Document.write_pdf

    def measured(document, *arguments, **options):
        boxes[:] = [box for page in document.pages for box in page._page_box.descendants()]
        return write(document, *arguments, **options)

    monkeypatch.setattr(weasyprint.Document, "write_pdf", measured)
    for bank_id in ("BUST", "ONCE"):
        with reading_in(workspace.language(language)):
            bank_pdf(workspace, bank_id)

        texts = [box for box in boxes if hasattr(box, "text")]
        heading, *_ = (box for box in texts if "\t" in box.text.strip())
        rows = [box for box in texts if "\t\u2007" in box.text]
        assert len(rows) > 25
        assert any("pledged" in box.text for box in texts)
        for row in rows:
            assert row.position_x + row.width == pytest.approx(heading.position_x + heading.width)
            assert row.width == pytest.approx(rows[0].width, abs=3), row.text
    workspace.database.close()
