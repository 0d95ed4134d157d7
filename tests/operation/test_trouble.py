import json
import os

import pytest

from ews.errors import EwsError
from ews.library import Supervision
from ews.operations import notify
from ews.operations.schedule import scheduled_night
from ews.operations.status import status
from ews.operations.trouble import dismiss_trouble, list_trouble, standing_trouble
from tests.web.conftest import configured, one_database

UNBALANCED = "bank_id,period,total_assets,total_equity\n{},2024-03-31,-5,1"


@pytest.fixture
def sent(monkeypatch):
    """The subject and text of each mail."""
    mails = []
    monkeypatch.delenv("EWS_WEBHOOK_URL", raising=False)
    monkeypatch.setattr(
        "ews.output.network.send_mail",
        lambda *_, **mail: mails.append((mail["subject"], mail["body"])),
    )
    return mails


@pytest.fixture
def quiet(insolvent, sent):
    """A sector with nothing wrong and nothing left to announce."""
    keys = {"mail_to": ["duty@example.org"], "name_banks": True}
    insolvent.workspace = configured(insolvent.workspace, notify=keys)
    insolvent.run("2024-06-02")
    assert (sent, status(insolvent.workspace).problems) == ([], [])
    return insolvent


def codes(sector):
    return [type(each.trouble).__name__ for each in standing_trouble(sector.workspace)]


def dismiss_all(sector):
    ids = [each.trouble.trouble_id for each in standing_trouble(sector.workspace)]
    dismiss_trouble(sector.workspace, ids, reason="Known", by="ana")


def test_a_file_refused_by_hand_stands_at_once_and_is_mailed_once(quiet, sent):
    quiet.load("this,is\nno,filing")
    assert codes(quiet) == ["FileRefused"]

    quiet.run("2024-06-03")
    quiet.run("2024-06-04")

    [(subject, text)] = sent
    assert subject == "Early warning: trouble (refused file)"
    assert "2.csv was refused" in text
    quiet.files -= 1
    quiet.file("2023-12-31")
    assert codes(quiet) == []


@one_database
def test_a_nights_trouble_is_one_short_message(quiet, sent):
    for number in range(40):
        quiet.load(f"this,is\nno,filing {number}")
    quiet.load(UNBALANCED.format("X1"))

    quiet.run("2025-05-01")

    [(subject, text)] = sent
    assert "trouble (refused file, stale data, rows set aside)" in subject
    assert (text.count("was refused"), "And 35 more" in text) == (5, True)
    assert len(status(quiet.workspace).problems) == 5 + 1 + 1 + 1
    assert len(list_trouble(quiet.workspace).rows) == 42


@one_database
def test_by_default_a_message_gives_only_the_topics(quiet, sent):
    quiet.workspace = configured(
        quiet.workspace, notify={"mail_to": ["duty@example.org"], "name_banks": False}
    )
    quiet.load("this,is\nno,filing")

    quiet.run("2024-06-03")

    assert "Refused file: 1" in sent[0][1]
    assert "2.csv" not in sent[0][1]


def test_a_dismissal_is_on_record_and_covers_only_what_stood(quiet, sent):
    quiet.load(UNBALANCED.format("X1"))
    dismiss_all(quiet)
    quiet.run("2024-06-03")

    assert codes(quiet) == []
    assert not any("trouble" in subject for subject, _ in sent)
    [entry] = Supervision(quiet.workspace).trouble(everything=True).to_dict("records")
    assert (entry["dismissed_by"], entry["reason"]) == ("ana", "Known")
    quiet.load(UNBALANCED.format("X2"))
    assert codes(quiet) == ["RowsSetAside"]


@one_database
@pytest.mark.parametrize(
    ("change", "message"),
    [({"reason": " "}, "reason is empty"), ({"by": ""}, "who is acting"), ({}, "No trouble 1")],
)
def test_a_dismissal_needs_a_name_a_reason_and_a_trouble(sector, change, message):
    with pytest.raises(EwsError, match=message):
        dismiss_trouble(sector.workspace, ["1"], **{"reason": "Known", "by": "ana"} | change)


@one_database
def test_stale_data_stands_until_filings_come(quiet, sent, cli):
    quiet.run("2025-05-01")
    quiet.run("2025-05-02")
    assert (codes(quiet), len(sent)) == (["StaleData"], 1)
    assert "The data is stale" in cli(quiet.workspace, "status", exit_code=1).stderr

    quiet.file("2025-03-31")
    quiet.run("2025-05-03")
    assert codes(quiet) == []


@one_database
def test_a_quarter_too_thin_to_score_is_trouble(quiet):
    quiet.workspace.clock.set("2024-08-01")
    quiet.load(
        "bank_id,period,tot_ass\n" + "".join(f"B{n:02},2024-06-30,7\n" for n in range(1, 21))
    )

    quiet.run("2024-08-01")
    quiet.run("2024-08-02")

    assert codes(quiet) == ["UnscorablePeriod"]


@one_database
def test_a_workspace_that_never_ran_or_has_nothing_to_score_is_in_trouble(sector, cli):
    assert codes(sector) == ["NeverRan"]
    assert "No run is on record" in cli(sector.workspace, "status", exit_code=1).stderr
    sector.run("2024-06-01")
    assert codes(sector) == ["NothingScored"]


@one_database
@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("ews.operations.nightly.fetch_if_enabled", "The download failed"),
        ("ews.operations.nightly.ingest_inbox", "The last run failed"),
        ("ews.operations.reports.issue_monthly_report_if_due", "The monthly report failed"),
        ("ews.operations.train.retrain_if_due", "The retraining failed"),
    ],
)
def test_a_failed_step_is_mailed_once_and_stands_until_it_succeeds(
    quiet, sent, monkeypatch, step, said
):
    def fail(_):
        raise EwsError("Out of order.")

    monkeypatch.setattr("ews.operations.nightly._report", lambda *_: None)
    with monkeypatch.context() as broken:
        broken.setattr(step, fail)
        scheduled_night(quiet.workspace)
        scheduled_night(quiet.workspace)
    [problem] = status(quiet.workspace).problems
    assert said in problem
    assert ["Out of order." in text for _, text in sent] == [True]

    scheduled_night(quiet.workspace)
    assert (codes(quiet), len(sent)) == ([], 1)


@one_database
def test_a_digest_that_cannot_be_delivered_is_trouble_until_it_is(quiet, sent, monkeypatch):
    def refuse(*_, **__):
        raise EwsError("no answer")

    quiet.load("this,is\nno,filing")
    with monkeypatch.context() as down:
        down.setattr("ews.output.network.send_mail", refuse)
        quiet.run("2024-06-03")
        quiet.run("2024-06-04")
    assert codes(quiet) == ["Undelivered", "FileRefused"]

    assert notify.deliver(quiet.workspace) == []
    assert (codes(quiet), len(sent)) == (["FileRefused"], 1)


@one_database
def test_a_refused_night_mails_the_run_that_blocks_it_once(quiet, sent):
    quiet.run("2024-07-01")
    for day in ("2024-06-03", "2024-06-04"):
        with pytest.raises(EwsError):
            quiet.run(day)

    [(_, text)] = sent
    assert "Run 3 is dated 2024-07-01" in text


@one_database
def test_the_night_prints_and_records_the_notes_that_ingest_prints(sector, cli):
    dropped = sector.workspace.inbox / "q1.csv"
    dropped.write_text(sector.filings("2024-03-31").replace("net_income", "net_incom"))
    os.utime(dropped, (0, 0))
    by_hand = cli(sector.workspace, "ingest", "--dry-run").stderr.splitlines()

    at_night = cli(sector.workspace, "run", "--no-reports").stderr.splitlines()

    assert set(by_hand) < set(at_night)
    health = json.loads(cli(sector.workspace, "status", "--format", "json", exit_code=1).stdout)
    [note] = health["warnings"]
    assert "did you mean net_income" in note
    [stale] = json.loads(cli(sector.workspace, "trouble", "list", "--format", "json").stdout)
    cli(sector.workspace, "trouble", "dismiss", stale["trouble_id"], "--reason", "An archive")
    cli(sector.workspace, "status")
