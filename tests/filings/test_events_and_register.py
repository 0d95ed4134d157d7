import pandas as pd


def test_events_are_told_from_their_content(read):
    delivery = read("Bank ID,Date,Event\n007,1 May 2023,Failure\n8,2023-06-02,merged\n")

    assert delivery.kind == "events"
    assert delivery.rows[["bank_id", "date", "event"]].to_numpy().tolist() == [
        ["007", pd.Timestamp("2023-05-01"), "failure"],
        ["8", pd.Timestamp("2023-06-02"), "merger"],
    ]


def test_a_bad_event_is_set_aside_and_a_repeated_one_is_one(read):
    rows = ["1,2023-05-01,failure"] * 2 + ["2,soon,failure", "3,2023-05-01,rescue"]
    delivery = read("\n".join(["bank_id,date,event", *rows]))

    assert delivery.rows.bank_id.tolist() == ["1"]
    assert [(each.bank_id, each.cause) for each in delivery.rejections] == [
        ("2", "bad_date"),
        ("3", "bad_event"),
    ]


def test_a_failed_bank_without_a_date_is_not_lost(read):
    delivery = read("Bank Name,Cert,Closing Date\nA,1,1-May-23\nB,2,\n")

    assert [(each.bank_id, each.cause) for each in delivery.rejections] == [("2", "bad_date")]


def test_naming_a_profile_for_filings_does_not_stop_events_loading(read):
    assert read("bank_id,date,event\n1,2023-05-01,failure\n", profile="fdic").kind == "events"


def test_a_register_gives_each_bank_its_details_from_a_date(read):
    delivery = read(
        "bank_id,from,examiner,region,systemic,rating,other_ids,other_names\n"
        '007,2024-01-01,Ana,South,yes,4,rssd:37; old7,"First, Inc|Premier"\n'
        "8,,,SOUTH,no,,,\n"
    )
    first, second = delivery.rows.to_dict("records")

    assert delivery.kind == "register"
    assert (first["valid_from"], first["examiner"]) == (pd.Timestamp("2024-01-01"), "Ana")
    assert (first["systemic"], first["rating"]) == (True, 4)
    assert first["other_ids"] == ["rssd:37", "old7"]
    assert first["other_names"] == ["First, Inc", "Premier"]
    assert (second["region"], second["systemic"], second["other_ids"]) == ("South", False, [])
    assert pd.isna(second["valid_from"])


def test_bad_register_entries_are_set_aside(read):
    rows = ["1,2024-01-01,6,no", "2,2024-01-01,1,maybe", "3,spring,1,no", "4,,1,no", "4,,2,no"]
    delivery = read("\n".join(["bank_id,valid_from,rating,systemic", *rows]))

    assert [each.cause for each in delivery.rejections] == [
        *("bad_entry", "bad_entry", "bad_date", "duplicate", "duplicate")
    ]


def test_filings_with_a_region_column_are_still_filings(read):
    assert read("bank_id,date,region,examiner,cash\n1,2024Q1,South,Ana,5\n").kind == "filings"
