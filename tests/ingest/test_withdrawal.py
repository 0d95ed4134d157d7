"""Taking a mistaken file out of use."""

import json
import shutil

import pandas as pd
import pytest

import ews
from ews.domain.filing_kinds import SOLO_MAIN
from ews.errors import EwsError
from ews.operations.filings import list_changes
from ews.operations.ingest import ingest, ingest_inbox
from ews.operations.loads import list_loads, withdraw_load
from ews.operations.set_aside import accept
from ews.store import filings as queries
from ews.store.trouble import unended_entries

Q1, Q2 = "2024-03-31", "2024-06-30"


def withdraw(desk, name):
    (load,) = (each for each in list_loads(desk.workspace).records() if each["file"] == name)
    return withdraw_load(desk.workspace, load["load_id"], reason="A test return", by="ana")


def figures(sector):
    return sector.filings.drop(columns="version")


def test_what_only_it_gave_is_gone_and_what_it_amended_is_as_before(desk):
    desk.load(desk.filing(net_income=10, bank_name="Alder"))
    before = desk.sector()
    mistaken = desk.filing(net_income=-4, cash=5, bank_name="Typo")
    desk.load(mistaken, desk.filing("ghost"), desk.filing("ghost", Q2), name="wrong.csv")
    then, with_it, stored = desk.ask(queries.last_load_id), desk.sector(), desk.contents()

    assert withdraw(desk, "wrong.csv").filings == 3

    pd.testing.assert_frame_equal(figures(desk.sector()), figures(before))
    assert (desk.sector().restatements, len(list_changes(desk.workspace))) == ([], 0)
    assert desk.ask(queries.bank_name, "A") == "Alder"
    assert len(desk.ask(queries.periods_available, desk.workspace.today())[SOLO_MAIN]) == 1
    pd.testing.assert_frame_equal(desk.sector(last_load_id=then).filings, with_it.filings)
    assert set(stored["filings"]) < set(desk.contents()["filings"])


def test_later_files_keep_their_figures_and_their_days(desk):
    desk.load(desk.filing(cash=1, net_income=10), on="2024-06-01")
    desk.load(desk.filing(cash=2, gross_loans=500), on="2024-07-01", name="wrong.csv")
    desk.load(desk.filing(net_income=20), on="2024-08-01")
    desk.workspace.clock.set("2024-09-01")

    withdraw(desk, "wrong.csv")

    assert (desk.column("cash"), desk.column("gross_loans")) == ([1], [])
    assert (desk.column("net_income", "2024-07-31"), desk.column("net_income")) == ([10], [20])
    assert [each.reason.loaded_on.month for each in desk.sector().restatements] == [8]


@pytest.mark.parametrize("banks", [2, 150])
def test_a_filing_stays_if_another_file_repeated_it(desk, banks):
    rows = [desk.filing(f"{number:03}") for number in range(banks)]
    desk.load(*rows, name="wrong.csv")
    desk.load(*rows[1:], name="other.csv")

    withdraw(desk, "wrong.csv")
    assert desk.column("bank_id") == [row["bank_id"] for row in rows[1:]]

    withdraw(desk, "other.csv")
    assert desk.column("bank_id") == []
    assert desk.load(desk.filing("000", assets=7)).counts == {"new filings": 1}
    assert desk.column("total_assets") == [7]


def test_it_stays_out_of_the_inbox_under_any_name_until_it_is_restored(desk):
    file = desk.write(desk.filing(), name="wrong.csv")
    ingest(desk.workspace, [file])
    withdraw(desk, "wrong.csv")
    shutil.copy2(file, desk.workspace.inbox / "again.csv")

    assert ingest_inbox(desk.workspace).describe() == "1 file: 1 withdrawn file left out."
    assert ingest(desk.workspace, [file]).counts == {}
    assert (desk.column("bank_id"), list(desk.workspace.inbox.iterdir())) == ([], [])

    ingest(desk.workspace, [file], restore=True)
    assert desk.column("bank_id") == ["A"]


def test_its_set_aside_rows_close_and_those_that_it_mended_open_again(desk):
    desk.load(desk.filing("A", cash="lots"), desk.filing("D"), name="first.csv")
    bad = [desk.filing(bank, cash="lots") for bank in "BC"]
    desk.load(desk.filing("A"), *bad, desk.filing("D", Q2, 1_000_000), name="wrong.csv")
    accept(desk.workspace, [2], reason="Near enough", by="ana")

    withdraw(desk, "wrong.csv")

    assert [(row["file"], row["bank_id"]) for row in desk.set_aside()] == [("first.csv", "A")]
    assert desk.column("bank_id") == ["D"]
    with pytest.raises(EwsError, match="was withdrawn"):
        accept(desk.workspace, [3], reason="After all", by="ana")
    assert len(desk.load(*bad, desk.filing("E")).problems) == 2


def test_withdrawing_a_file_that_undid_a_correction_ends_that_trouble(sqlite_desk):
    desk = sqlite_desk
    for cash, name in ((5, "first.csv"), (6, "amended.csv"), (5, "stray copy.csv")):
        desk.load(desk.filing(cash=cash), desk.filing("B"), name=name)
    assert len(desk.ask(unended_entries)) == 1

    withdraw(desk, "stray copy.csv")

    assert (desk.column("cash")[0], desk.column("bank_id")) == (6, ["A", "B"])
    assert (desk.ask(unended_entries), desk.column("version")[1]) == ([], 1)


def test_an_exit_counts_again_once_the_filing_after_it_is_withdrawn(sqlite_desk):
    desk = sqlite_desk
    desk.load(desk.filing())
    desk.load({"bank_id": "A", "date": "2024-05-15", "event": "merger"})
    desk.load(desk.filing(period=Q2), name="wrong.csv")

    withdraw(desk, "wrong.csv")

    assert desk.sector().events["event"].tolist() == ["merger"]


def test_its_events_go_unless_another_file_gave_them(desk):
    desk.load(desk.filing(), desk.filing("B"))
    of_a, of_b = ({"bank_id": bank, "date": "2024-07-01", "event": "failure"} for bank in "AB")
    desk.load(of_a, of_b, name="wrong.csv")
    desk.load(of_b)

    withdraw(desk, "wrong.csv")

    assert desk.sector().events["bank_id"].tolist() == ["B"]


def test_a_register_s_entries_names_and_other_ids_go(desk):
    desk.load(desk.filing(), desk.filing("B", Q2))
    desk.load({"bank_id": "B", "bank_name": "Birch", "examiner": "Ana"})
    wrong = {"bank_id": "B", "bank_name": "Typo", "examiner": "Bo", "other_ids": "A"}
    desk.load(wrong, name="wrong.csv")
    assert desk.column("bank_id") == ["B", "B"]

    withdraw(desk, "wrong.csv")

    assert desk.column("bank_name") == ["A", "Birch"]
    assert desk.sector().register["examiner"].tolist() == ["Ana"]


def test_another_country_s_file_no_longer_decides_the_jurisdiction(sqlite_desk):
    sqlite_desk.load({"CERT": 46, "REPDTE": 20240331, "ASSET": 1000, "EQ": 100}, name="wrong.csv")

    withdraw(sqlite_desk, "wrong.csv")

    assert sqlite_desk.sector().jurisdiction is None


def test_the_commands_and_the_library_list_and_withdraw(sqlite_desk, cli):
    desk, workspace = sqlite_desk, sqlite_desk.workspace
    desk.load(desk.filing(), name="a.csv")
    desk.load(desk.filing("B", Q2), name="b.csv")

    cli(workspace, "loads", "withdraw", 1, "--reason", "A draft", "--by", "ana")
    for arguments in ([1, "--reason", "Twice"], [10**30, "--reason", "None"], [2, "--reason", " "]):
        cli(workspace, "loads", "withdraw", *arguments, exit_code=1)

    listed = json.loads(cli(workspace, "loads", "list", "--format", "json").stdout)
    assert [(each["file"], each["status"], each["withdrawn_by"]) for each in listed] == [
        ("b.csv", "in use", None),
        ("a.csv", "withdrawn", "ana"),
    ]
    with ews.open(workspace.root) as supervision:
        supervision.withdraw_load(2, "A draft too", by="ana")
        assert supervision.loads()["status"].tolist() == ["withdrawn"] * 2


def test_a_banks_files_are_those_that_gave_or_amended_its_figures(desk):
    desk.load(desk.filing("alder"), desk.filing("birch"), name="both.csv")
    desk.load(desk.filing("birch", Q2), name="birch.csv")
    desk.load(desk.filing("alder", net_income=3), name="amended.csv")

    listed = list_loads(desk.workspace, "alder").records()

    assert [each["file"] for each in listed] == ["amended.csv", "both.csv"]


def test_a_change_names_its_bank_though_its_filing_does_not(desk):
    desk.load(desk.filing(bank_name="Alder Bank"), desk.filing(period=Q2, bank_name="", cash=1))
    desk.load(desk.filing(period=Q2, bank_name="", cash=2), name="amended.csv")

    assert list_changes(desk.workspace)["bank_name"].tolist() == ["Alder Bank"]
