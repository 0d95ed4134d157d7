import pandas as pd
import pytest

import ews

FILINGS = """bank_id,bank_name,period,total_assets,total_equity
007,Thin Bank,2024-03-31,1000,-10
008,Fat Bank,2024-03-31,1000,150
"""


@pytest.fixture
def supervision(tmp_path):
    (tmp_path / "q1.csv").write_text(FILINGS)
    with ews.open(tmp_path / "workspace", create=True) as opened:
        assert opened.ingest(tmp_path / "q1.csv").problems == []
        opened.run(as_of="2024-06-01", reports=False)
        yield opened


def test_listings_are_frames_with_text_ids_and_real_dates(supervision):
    alerts = supervision.alerts(kind="negative_equity", as_of=pd.Timestamp("2024-06-01"))

    assert alerts[["bank_id", "opened_on"]].to_numpy().tolist() == [
        ["007", pd.Timestamp("2024-06-01")]
    ]
    assert supervision.ratios(bank="fat")["R1"].tolist() == [150 / 1000]
    assert supervision.filings(period="2024-03-31")["total_equity"].tolist() == [-10, 150]
    assert supervision.scores(period="all")["bank_id"].tolist() == ["007", "008"]
    assert list(supervision.alerts(as_of="2024-05-31").columns) == list(alerts.columns)


def test_an_alert_is_worked_by_the_id_that_a_frame_gives(supervision):
    alert_id = supervision.alerts(kind="negative_equity")["alert_id"].iloc[0]

    supervision.acknowledge(alert_id, by="ana")
    supervision.assign(alert_id, "Team North", by="ana")
    supervision.snooze(alert_id, "2999-01-01", by="ana")
    supervision.close_alert(alert_id, "Recapitalised", by="ana")

    by_people = supervision.timeline("thin").dropna(subset="actor")
    assert by_people["action"].tolist() == ["acknowledged", "assigned", "snoozed", "closed"]


def test_mistakes_raise_the_documented_error(supervision):
    with pytest.raises(ews.EwsError, match="not a date"):
        supervision.alerts(as_of="1 June")
    with pytest.raises(ews.EwsError, match="no severity"):
        supervision.open_alert("007", "Tip-off", "grave", by="ana")
    with pytest.raises(ews.EwsError):
        supervision.train()


def test_users_and_their_tokens_are_managed_and_no_hash_is_shown(supervision):
    supervision.add_user("ana", "correct horse battery")
    supervision.set_role("ana", "examiner")
    supervision.set_language("ana", "es")

    assert supervision.issue_token("ana", label="Dashboard").startswith("ews_")
    assert list(supervision.users()) == ["name", "role", "added_on"]
    assert supervision.users()["role"].tolist() == ["examiner"]
    with pytest.raises(ews.EwsError, match="no role"):
        supervision.set_role("ana", "chief")
    with pytest.raises(ews.EwsError, match="A password has"):
        supervision.set_password("ana", "short")
    supervision.remove_user("ana")
    assert supervision.tokens().empty


def test_what_the_pages_show_and_offer_is_there_too(supervision, tmp_path):
    assert supervision.watch_list(bank="thin", kind="negative_equity")["bank_id"].item() == "007"
    assert supervision.timeline("thin", as_of="2024-05-31").empty
    assert supervision.filings(as_of="2024-03-30").empty
    assert supervision.status().banks == 2
    assert "adverse" in set(supervision.scenarios()["scenario"])

    assert supervision.bank_report("thin", language="es").startswith(b"%PDF")
    made = supervision.stress_report(out=tmp_path / "board", as_of="2024-06-01")
    assert [path.suffix for path in made] == [".pdf", ".xlsx"]
    assert supervision.reports().empty
