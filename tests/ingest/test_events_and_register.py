from datetime import date

import pandas as pd
import pytest

from ews.domain.loads import InputFile, Source
from ews.errors import EwsError, NotFoundError
from ews.filings.delivery import Delivery
from ews.operations.events import list_events, withdraw_event
from ews.operations.ingest.writer import LoadWriter
from ews.operations.set_aside import accept
from ews.sector.events import BankEvent, clean_events
from ews.store import filings as queries


def event(day, what, bank="A"):
    return {"bank_id": bank, "date": day, "event": what}


def events_of(sector):
    return [(row.bank_id, str(row.date.date()), row.event) for row in sector.events.itertuples()]


@pytest.mark.parametrize(("second", "exits"), [(date(2024, 2, 1), 1), (date(2024, 2, 2), 2)])
def test_two_exits_within_31_days_are_one_on_the_later_date(second, exits):
    reported = [BankEvent("A", second, "merger"), BankEvent("A", date(2024, 1, 1), "failure")]

    cleaned = clean_events(reported, {})

    assert len(cleaned) == exits
    assert (cleaned[0].event, cleaned[-1].date) == ("failure", second)


def test_an_exit_is_ignored_only_once_a_later_filing_is_known(desk):
    desk.load(desk.filing(period="2023-12-31"), desk.filing(period="2024-03-31"))
    desk.load(event("2024-02-10", "closure"), event("2024-02-11", "distress"))

    assert events_of(desk.sector("2024-02-09")) == []
    assert ("A", "2024-02-10", "closure") in events_of(desk.sector("2024-05-29"))
    earlier_periods_only = desk.sector("2024-05-30", until=date(2023, 12, 31))
    assert events_of(earlier_periods_only) == [("A", "2024-02-11", "distress")]


def test_an_event_of_a_bank_without_filings_is_kept_until_it_has_some(desk):
    desk.load(event("2024-07-01", "failure"))
    assert events_of(desk.sector()) == []

    desk.load(desk.filing())
    assert events_of(desk.sector()) == [("A", "2024-07-01", "failure")]


def test_the_register_is_dated_and_a_weak_rating_is_distress(desk):
    desk.load(desk.filing())
    entries = (
        {"bank_id": "A", "valid_from": "2023-01-01", "examiner": "Ana", "region": "North"},
        {
            "bank_id": "A",
            "valid_from": "2024-06-15",
            "examiner": "Ben",
            "rating": 4,
            "systemic": "yes",
        },
    )
    desk.load(*entries)

    before, after = desk.sector("2024-06-14"), desk.sector("2024-06-15")
    assert before.register.loc["A", "examiner"] == "Ana"
    assert after.register.loc["A", ["examiner", "region", "systemic"]].tolist() == [
        "Ben",
        "North",
        True,
    ]
    assert (events_of(before), events_of(after)) == ([], [("A", "2024-06-15", "distress")])
    assert desk.load(*entries[::-1]).counts == {"rows already supplied": 2}


@pytest.mark.parametrize("step", [1, -1])
def test_a_bank_keeps_its_history_through_a_change_of_id_and_name(desk, step):
    files = [
        [desk.filing("OLD", "2023-12-31", 900), desk.filing("NEW", "2024-03-31", 950)],
        [event("2024-01-20", "distress", "OLD")],
        [{"bank_id": "NEW", "examiner": "Ana", "other_ids": "OLD", "other_names": "Continental"}],
    ]
    for rows in files[::step]:
        desk.load(*rows)

    sector = desk.sector()
    pd.testing.assert_frame_equal(desk.filings_of(["NEW"]), sector.filings)
    assert sector.filings["bank_id"].tolist() == ["NEW", "NEW"]
    assert events_of(sector) == [("NEW", "2024-01-20", "distress")]
    assert desk.ask(queries.find_bank, "OLD") == desk.ask(queries.find_bank, "contin") == "NEW"


def test_an_other_id_that_belongs_to_another_bank_does_not_swallow_it(desk):
    desk.load(desk.filing("37", assets=500), desk.filing("10057", assets=76))

    summary = desk.load({"bank_id": "10057", "examiner": "Ana", "other_ids": "37"})

    assert desk.column("bank_id") == ["10057", "37"]
    assert "they stay apart" in summary.notes[0]


def test_a_filing_under_an_unmapped_id_waits_for_its_mapping(desk):
    row = {"bank_id": "37", "period": pd.Timestamp("2024-03-31"), "row": 1, "total_assets": 76.0}
    rows = pd.DataFrame([row]).assign(bank_name="Hancock", caveat=None)
    delivery = Delivery("filings", Source("xbrl", 40), rows, id_scheme="rssd")
    with desk.workspace.database.writing() as connection:
        LoadWriter(desk.workspace, connection).store(InputFile("37.xml", sha256="0"), delivery)
    assert desk.sector().filings.empty
    assert "rssd:37" in desk.set_aside()[0]["message"]

    desk.load({"bank_id": "10057", "examiner": "Ana", "other_ids": "rssd:37"})

    (filing,) = desk.sector("2024-06-01").filings.itertuples()
    assert (filing.bank_id, filing.total_assets, filing.source) == ("10057", 76, "xbrl")
    assert desk.set_aside() == []


def test_a_name_that_fits_several_banks_or_none_is_an_error_that_helps(sqlite_desk):
    names = {"1": "First Bank", "2": "First Bank of Ohio", "3": "100% Savings"}
    sqlite_desk.load(*(sqlite_desk.filing(bank, bank_name=name) for bank, name in names.items()))

    assert sqlite_desk.ask(queries.find_bank, "first bank") == "1"
    assert sqlite_desk.ask(queries.search_banks, "%") == ["3"]
    with pytest.raises(EwsError, match=r"2 banks match 'first': 1 \(First Bank\), 2"):
        sqlite_desk.ask(queries.find_bank, "first")
    with pytest.raises(NotFoundError, match="Did you mean First Bank"):
        sqlite_desk.ask(queries.find_bank, "Frist Bank")


def test_an_event_whose_id_lost_its_zeros_counts_for_the_one_bank_that_it_can_mean(desk):
    desk.load(*map(desk.filing, ["024", "05", "005", "A"]))

    summary = desk.load(
        *(event("2024-07-01", "failure", bank) for bank in ("24", "5")),
        event("2024-01-15", "merger"),
    )

    assert events_of(desk.sector()) == [("024", "2024-07-01", "failure")]
    cases = [note.rpartition(": ")[2] for note in summary.notes]
    assert sorted(cases) == ["24 as 024.", "5.", "A (merger, 2024-01-15)."]


def test_ids_that_differ_only_in_zeros_or_case_are_named_once(desk):
    desk.load(desk.filing("017"), desk.filing("B5"))

    (note,) = desk.load(desk.filing("17"), desk.filing("b5")).notes

    assert note.endswith("017 and 17, B5 and b5.")
    assert desk.load(desk.filing("C")).notes == []


def test_a_withdrawn_event_stays_out_until_accepted_and_earlier_views_keep_it(desk):
    failure = [("024", "2024-07-01", "failure")]
    desk.load(desk.filing("024"))
    desk.load(event("2024-07-01", "failure", "24"))
    load_before = desk.ask(queries.last_load_id)

    withdraw_event(desk.workspace, "024", date(2024, 7, 1), reason="Wrong bank", by="ana")
    desk.load(event("2024-07-01", "failure", "24") | {"name": "Sent again"})

    assert events_of(desk.sector()) == list_events(desk.workspace).records() == []
    assert events_of(desk.sector(last_load_id=load_before)) == failure
    (row,) = desk.set_aside(status=None)
    assert (row["closed_by"], row["reason"]) == ("ana", "Wrong bank")

    accept(desk.workspace, [row["set_aside_id"]], reason="It did fail", by="ben")
    assert events_of(desk.sector()) == failure


def test_a_group_keeps_one_spelling_from_file_to_file(sqlite_desk):
    sqlite_desk.load({"bank_id": "B", "peer_group": "South"}, {"bank_id": "C", "peer_group": "A+"})
    sqlite_desk.load({"bank_id": "A", "peer_group": "SOUTH."}, {"bank_id": "D", "peer_group": "A-"})

    assert sqlite_desk.sector().register["peer_group"].tolist() == ["South", "South", "A+", "A-"]


@pytest.mark.parametrize("blank", ["NaN", "#N/A", "NULL", "—"])
def test_a_program_s_word_for_a_blank_erases_nothing_in_the_register(sqlite_desk, blank):
    sqlite_desk.load({"bank_id": "A", "examiner": "Nan", "region": "North", "rating": 2})
    summary = sqlite_desk.load({"bank_id": "A", "examiner": blank, "region": "ND", "rating": blank})

    assert summary.problems == []
    assert sqlite_desk.sector().register.loc["A", ["examiner", "region"]].tolist() == ["Nan", "ND"]
