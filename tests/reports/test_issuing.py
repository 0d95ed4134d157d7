import hashlib
import re
import subprocess
import sys
from pathlib import Path

import pytest
from jinja2 import pass_context
from msgspec import structs

from ews.domain.alerts import AlertFilter
from ews.domain.runs import ReportSubject
from ews.errors import EwsError, NotFoundError
from ews.operations import workflow
from ews.operations.alerts import list_alerts
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.reports import archive, issued_file, list_reports, report_on_banks
from ews.reports.templates import environment


def on_disk(workspace):
    files = (path for path in workspace.reports.rglob("*") if path.is_file())
    return {
        path.relative_to(workspace.reports).as_posix(): hashlib.sha256(
            path.read_bytes()
        ).hexdigest()
        for path in files
    }


def on_record(workspace):
    return {row["path"]: row["sha256"] for row in list_reports(workspace).records()}


def alerts(workspace):
    return list_alerts(workspace, AlertFilter()).records()


def subject(workspace):
    return ReportSubject(kind="model", series="models/model_1.pdf", as_of=workspace.today())


def test_a_warned_bank_gets_a_report_again_only_when_something_about_it_changes(
    workspace, tmp_path, fill
):
    small = fill(workspace)
    run_night(small)
    first = on_record(small)
    warned = {alert["bank_id"] for alert in alerts(small)}
    assert {row["bank_id"] for row in list_reports(small).records()} == warned
    assert on_disk(small) == first

    run_night(small)
    assert on_record(small) == first

    alert = alerts(small)[0]
    workflow.acknowledge(small, alert["alert_id"], by="ann")
    run_night(small)
    (tmp_path / "old.csv").write_text(f"bank_id,period,cash\n{alert['bank_id']},2024-03-31,1\n")
    ingest(small, [tmp_path / "old.csv"])
    run_night(small)

    editions = list_reports(small, bank_id=alert["bank_id"]).records()
    assert [row["edition"] for row in editions] == [3, 2, 1]
    assert len(on_record(small)) == len(first) + 2
    assert on_disk(small) == on_record(small)
    assert first.items() <= on_disk(small).items()


def test_a_missing_report_is_made_again_as_it_was(small):
    run_night(small)
    before = on_disk(small)
    (small.reports / next(iter(before))).unlink()

    run_night(small)

    assert on_disk(small) == on_record(small) == before


def test_an_unwritable_folder_gives_one_message_and_the_next_run_catches_up(small):
    small.reports.rmdir()
    small.reports.write_text("in the way")
    with pytest.raises(EwsError) as refusal:
        run_night(small)
    assert str(refusal.value).count("Reports cannot be written to") == 1
    assert not on_record(small)

    small.reports.unlink()
    run_night(small)
    assert on_disk(small) == on_record(small) != {}


@pytest.mark.parametrize("mistake", ["nothing", "1 / 0"])
def test_one_banks_failure_costs_no_other_report_and_is_tried_again(small, mistake):
    unlucky, *others = sorted({alert["bank_id"] for alert in alerts(small)})
    small.templates.mkdir()
    template = small.templates / "bank.html"
    template.write_text(
        f"{{{{ {mistake} if dossier.bank_id == '{unlucky}' else dossier.bank_id }}}}"
    )

    with pytest.raises(EwsError, match=rf"\({unlucky}\) was not made. .* bank.html, line 1,"):
        run_night(small)
    assert len(on_disk(small)) == len(others) > 0

    template.unlink()
    run_night(small)
    assert len(on_disk(small)) == len(others) + 1


def test_a_fault_in_our_own_code_costs_only_that_banks_report(small, monkeypatch):
    unlucky, *others = sorted({alert["bank_id"] for alert in alerts(small)})
    small.templates.mkdir()
    filters = environment(small.templates).filters

    @pass_context
    def day(context, value):
        # A macro's context lacks the dossier.
        return 1 / ("dossier" not in context or context["dossier"].bank_id != unlucky)

    monkeypatch.setitem(filters, "day", day)
    outcome = report_on_banks(small)

    assert outcome.made == len(others) > 0
    [failure] = outcome.failures
    assert re.search(rf"\({unlucky}\) .* built-in template .*ZeroDivisionError", failure)


def test_a_crash_after_recording_is_finished_by_whoever_comes_next(workspace, monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr(archive, "settle", lambda _: None)
        (path,) = archive.hand_out(workspace, [(subject(workspace), b"recorded")], None)
    (workspace.reports / archive.STAGING / archive.digest(b"not")).write_bytes(b"not")
    (workspace.reports / archive.STAGING / ".half.partial").write_bytes(b"n")
    assert not path.exists()

    archive.settle(workspace)

    assert path.read_bytes() == b"recorded"
    assert on_disk(workspace) == on_record(workspace)


def test_a_changed_report_is_a_new_edition_and_no_file_is_ever_replaced(workspace):
    def issue(content):
        return archive.hand_out(workspace, [(subject(workspace), content)], None)[0]

    assert issue(b"one") == issue(b"one")
    stranger = workspace.reports / "models" / "model_1.v2.pdf"
    stranger.write_bytes(b"put here by hand")

    assert issue(b"two").name == "model_1.v3.pdf"
    with pytest.raises(EwsError, match="is an issued report"):
        archive.hand_out(workspace, [(subject(workspace), b"copy")], stranger.parent)
    contents = [path.read_bytes() for path in sorted(stranger.parent.iterdir())]
    assert contents == [b"one", b"put here by hand", b"two"]


def test_an_altered_report_is_found_out_and_not_served(sqlite_workspace, cli):
    workspace = sqlite_workspace
    (path,) = archive.hand_out(workspace, [(subject(workspace), b"true")], None)
    assert issued_file(workspace, 1) == ("model_1.pdf", b"true")

    path.write_bytes(b"false")

    with pytest.raises(EwsError, match="altered"):
        issued_file(workspace, 1)
    with pytest.raises(NotFoundError):
        issued_file(workspace, 10**30)
    assert "altered" in cli(workspace, "report", "list", "--verify", exit_code=1).stdout


def test_the_command_writes_copies_of_the_riskiest_and_records_none(simulated, cli, tmp_path):
    printed = cli(simulated, "report", "bank", "--top", 2, "--out", tmp_path).stdout

    assert sorted(map(Path, printed.splitlines())) == sorted(tmp_path.iterdir())
    assert len(printed.splitlines()) == 2
    assert "BUST_insolvent-bank_2024-09-30.pdf" in printed
    assert not on_record(simulated)


def test_reports_are_refused_before_the_first_run(sqlite_workspace):
    with pytest.raises(EwsError, match="ews run"):
        report_on_banks(sqlite_workspace, top=3)


def test_a_script_with_no_main_guard_can_make_reports_from_a_thread(simulated, tmp_path):
    (script := tmp_path / "script.py").write_text(
        "from concurrent.futures import ThreadPoolExecutor\n"
        "from pathlib import Path\n"
        "from ews.operations.reports import report_on_banks\n"
        "from ews.operations.workspace import open_workspace\n"
        f"workspace, out = open_workspace(Path({str(simulated.root)!r})), Path({str(tmp_path)!r})\n"
        "job = ThreadPoolExecutor().submit(report_on_banks, workspace, top=1, out=out)\n"
        "print(job.result().made)\n"
    )

    done = subprocess.run([sys.executable, script], capture_output=True, text=True)

    assert (done.stdout, done.stderr) == ("1\n", "")


def test_reports_that_come_out_alike_each_reach_the_disk(sqlite_workspace):
    first = subject(sqlite_workspace)
    twins = [(first, b"alike"), (structs.replace(first, series="models/model_2.pdf"), b"alike")]

    paths = archive.hand_out(sqlite_workspace, twins, None)

    assert [path.read_bytes() for path in paths] == [b"alike", b"alike"]
