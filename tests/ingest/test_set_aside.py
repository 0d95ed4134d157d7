from dataclasses import replace
from datetime import date

import pytest

from ews.errors import EwsError
from ews.operations.ingest import ingest
from ews.operations.set_aside import accept, dismiss
from ews.sector.jumps import is_jump
from ews.store import filings as queries

Q1, Q2, Q3, Q4 = "2023-03-31", "2023-06-30", "2023-09-30", "2023-12-31"


def unbalanced(desk, bank="B"):
    return desk.filing(bank, bank_name="Lopsided", total_liabilities=500, total_equity=100)


def test_a_bad_row_is_set_aside_with_its_place_and_its_neighbours_load(desk):
    summary = desk.load(desk.filing(), unbalanced(desk), name="q1.csv")

    assert desk.column("bank_id") == ["A"]
    assert summary.problems[0].startswith("q1.csv, row 3, column total_assets, bank B, 2024-03-31")
    (row,) = desk.ask(queries.open_rejections)
    assert (row.bank_id, row.cause, row.file) == ("B", "unbalanced", "q1.csv")
    assert desk.ask(queries.bank_name, "B") == "Lopsided"
    assert desk.ask(queries.open_rejections, date(2024, 5, 29)) == []


def test_an_accepted_row_loads_with_a_caveat_and_who_and_why_on_record(desk):
    desk.load(unbalanced(desk), desk.filing())
    before = desk.ask(queries.last_load_id)

    accept(desk.workspace, [1], reason="The bank confirmed it", by="olena")

    assert desk.column("caveat")[1].startswith("Accepted by an analyst.")
    assert desk.column("bank_id", last_load_id=before) == ["A"]
    (row,) = desk.set_aside(status=None)
    assert [row["status"], row["closed_by"], row["reason"]] == [
        "accepted",
        "olena",
        "The bank confirmed it",
    ]
    with pytest.raises(EwsError, match="it was accepted"):
        accept(desk.workspace, [1], reason="Again", by="olena")


def test_a_dismissed_row_stays_out_when_it_comes_again(desk):
    desk.load(unbalanced(desk), desk.filing(), name="q1.csv")
    dismiss(desk.workspace, file="q1.csv", reason="A test return", by="olena")

    summary = desk.load(desk.filing("C"), unbalanced(desk))

    assert (summary.problems, desk.set_aside()) == ([], [])
    assert desk.column("bank_id") == ["A", "C"]


def test_a_good_filing_supersedes_a_set_aside_row_but_an_income_statement_does_not(desk):
    desk.load(unbalanced(desk), desk.filing())
    desk.load(desk.filing("B", assets=None, net_income=3))
    assert len(desk.set_aside()) == 1

    desk.load(desk.filing("B", total_liabilities=900, total_equity=100))
    assert [row["status"] for row in desk.set_aside(status=None)] == ["superseded"]


def test_a_refused_file_loads_once_the_settings_are_mended(desk):
    file = desk.write({"bank_id": "A", "date": "03/04/2024", "event": "failure"})
    assert "date_order" in ingest(desk.workspace, [file]).problems[0]
    assert [row.file for row in desk.ask(queries.set_aside_files)] == [file.name]
    with pytest.raises(EwsError, match="could not be read"):
        accept(desk.workspace, [1], reason="Surely", by="olena")

    settings = desk.workspace.settings
    mended = settings.model_copy(
        update={"ingest": settings.ingest.model_copy(update={"date_order": "dmy"})}
    )
    summary = ingest(replace(desk.workspace, settings=mended), [file])

    assert summary.counts == {"new events": 1}
    assert desk.ask(queries.set_aside_files) == []


OWN_LAYOUT = """
[columns]
bank_id = "Banco"
period = "Fecha"

[items]
total_assets = "Activo"
total_liabilities = "Pasivo"
total_equity = "{equity}"
"""


def test_a_file_that_was_partly_set_aside_loads_once_its_profile_is_mended(sqlite_desk):
    desk, profile = sqlite_desk, sqlite_desk.workspace.profiles / "returns.toml"
    row = {"Fecha": "2024-03-31", "Activo": 100, "Pasivo": 90}
    file = desk.write(
        row | {"Banco": "A", "Capital": 10, "Reservas": 0},
        row | {"Banco": "B", "Capital": 4, "Reservas": 6},
    )
    profile.parent.mkdir(exist_ok=True)
    profile.write_text(OWN_LAYOUT.format(equity="Capital"))
    assert ingest(desk.workspace, [file]).describe() == "1 file: 1 new filing, 1 row set aside."

    profile.write_text(OWN_LAYOUT.format(equity="=[Capital] + [Reservas]"))

    assert ingest(desk.workspace, [file]).problems == []
    assert (desk.column("total_equity"), desk.column("version")) == ([10, 10], [1, 1])


def test_a_file_is_read_again_when_a_profile_with_a_capital_ending_changes(sqlite_desk):
    desk, profile = sqlite_desk, sqlite_desk.workspace.profiles / "RETURNS.TOML"
    amounts = {"Activo": 1000, "Pasivo": 900, "Capital": 99, "Reservas": 1}
    file = desk.write({"Banco": "A", "Fecha": "2024-03-31", **amounts})
    profile.parent.mkdir(exist_ok=True)
    for equity in ("Capital", "=[Capital] + [Reservas]"):
        profile.write_text(OWN_LAYOUT.format(equity=equity))
        ingest(desk.workspace, [file])

    assert desk.column("total_equity") == [100]


def test_a_workspace_holds_one_jurisdiction(sqlite_desk):
    settings = sqlite_desk.workspace.settings.model_copy(update={"jurisdiction": "UA"})
    file = sqlite_desk.write({"CERT": 46, "REPDTE": 20240331, "ASSET": 1000, "EQ": 100})

    summary = ingest(replace(sqlite_desk.workspace, settings=settings), [file])

    assert "It is from US, and this workspace is for UA" in summary.problems[0]
    assert sqlite_desk.sector().filings.empty


@pytest.mark.parametrize(
    ("factor", "is_doubted"),
    [(400, False), (700, True), (50_000, True), (1 / 900, True), (1e-6, True), (1 / 20_000, False)],
)
def test_a_fall_is_doubted_only_where_it_looks_like_a_change_of_unit(factor, is_doubted):
    assert is_jump(1e7, 1e7 * factor) is is_doubted


@pytest.mark.parametrize("jumped", [5e9, 5e3])
def test_a_thousandfold_filing_waits_until_the_next_confirms_it(desk, jumped):
    desk.load(desk.filing("A", Q1, 5e6))
    summary = desk.load(desk.filing("A", Q2, jumped))
    assert "the unit may be wrong" in summary.problems[0]
    assert desk.column("total_assets") == [5e6]

    assert desk.load(desk.filing("A", Q3, jumped)).problems == []
    assert desk.filings_of(["A"])["total_assets"].tolist() == [5e6, jumped, jumped]
    assert desk.column("total_assets") == [5e6] * 3
    # On the days between the two filings, nothing had confirmed it yet.
    assert desk.column("total_assets", "2023-10-01") == [5e6]
    assert len(desk.ask(queries.open_rejections, date(2023, 10, 1))) == 1


def test_a_collapse_that_leaves_the_debts_behind_is_no_change_of_unit(sqlite_desk):
    desk = sqlite_desk
    sound = desk.filing("A", Q1, 9000, total_liabilities=8000, total_equity=1000)
    ruined = desk.filing("A", Q2, 9, total_liabilities=7000, total_equity=-6991)

    assert desk.load(sound, ruined).problems == []


def test_a_spike_stays_set_aside_and_the_filing_after_it_loads(sqlite_desk):
    desk = sqlite_desk
    desk.load(desk.filing("A", Q1, 900), desk.filing("A", Q2, 950_000), desk.filing("A", Q3, 980))

    assert desk.column("total_assets") == [900, 980]
    accept(desk.workspace, [1], reason="A custody balance", by="olena")
    assert desk.filings_of(["A"])["total_assets"].tolist() == [900, 950_000, 980]


def test_correcting_the_unit_leaves_no_trace_in_the_figures_and_is_no_restatement(desk):
    desk.load(desk.filing("A", Q1, 900), desk.filing("A", Q2, 950_000, cash=7000, net_income=9000))
    desk.load(desk.filing("A", Q2, 950, net_income=9))

    assert desk.column("total_assets", "2023-09-01") == [900, 950]
    assert desk.column("cash")[1] == 7
    assert desk.set_aside() == []
    assert desk.ask(queries.restatements, date.max, date.min) == []


def test_an_amendment_to_a_dismissed_jump_is_set_aside_anew(sqlite_desk):
    desk = sqlite_desk
    desk.load(desk.filing("A", Q1, 900), desk.filing("A", Q2, 950_000))
    dismiss(desk.workspace, [1], reason="Asked the bank to refile", by="olena")

    assert desk.load(desk.filing("A", Q2, assets=None, net_income=9)).problems
    accept(desk.workspace, [2], reason="It was right after all", by="olena")
    assert desk.filings_of(["A"])["total_assets"].tolist() == [900, 950_000]


def test_an_amendment_in_the_wrong_unit_leaves_the_earlier_version_in_use(sqlite_desk):
    desk = sqlite_desk
    desk.load(desk.filing("A", Q1, 900), desk.filing("A", Q2, 950, cash=7, net_income=9))
    desk.load(desk.filing("A", Q2, 950_000, net_income=9000))
    assert desk.column("total_assets") == [900, 950]
    assert desk.ask(queries.open_rejections, date(2023, 12, 1)) == []

    desk.load(desk.filing("A", Q2, 955, net_income=9))
    (filing,) = desk.sector(since=date(2023, 6, 30)).filings.itertuples()
    assert (filing.total_assets, filing.cash) == (955, 7)


def amendment(**figures):
    return {"bank_id": "A", "period": "2024-03-31", **figures}


def test_an_amendment_that_makes_its_filing_impossible_is_set_aside_until_accepted(desk):
    desk.load(desk.filing(gross_loans=100, nonperforming_loans=5))
    desk.load(amendment(nonperforming_loans=300))

    (row,) = desk.set_aside()
    assert (row["cause"], desk.column("nonperforming_loans")) == ("impossible_value", [5])

    accept(desk.workspace, [row["set_aside_id"]], reason="Confirmed", by="ana")
    desk.load(amendment(cash=7))
    assert (desk.column("nonperforming_loans"), desk.column("cash")) == ([300], [7])


def test_an_amendment_of_one_side_of_the_balance_sheet_has_a_caveat_until_the_other_comes(desk):
    desk.load(desk.filing(total_liabilities=900, total_equity=100))

    desk.load(amendment(total_equity=-80))
    assert desk.column("total_equity") == [-80]
    assert "18.00% of assets" in desk.column("caveat")[0]

    desk.load(amendment(total_liabilities=1080))
    assert desk.sector().filings["caveat"].isna().all()
