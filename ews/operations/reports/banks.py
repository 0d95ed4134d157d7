"""Reports on banks. What is slow to import is imported when there is work."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ews.domain.alerts import AlertFilter
from ews.domain.flaws import Flaws, together
from ews.domain.runs import RecordedAssessment, ReportSubject
from ews.domain.scores import ScoreSummary
from ews.errors import EwsError, TemplateError
from ews.language import Language, reading_in
from ews.operations.reports import archive
from ews.operations.reports.archive import Report, stationery_of
from ews.operations.reports.due import banks_due, bases_of
from ews.operations.reports.printing import print_report, warn_of
from ews.operations.workspace import Workspace
from ews.reports.file_names import bank_report_name
from ews.store import runs
from ews.store.alert_queries import worst_severities
from ews.store.bank_ids import find_bank_on
from ews.store.database import Connection
from ews.store.scores import scores_in
from ews.system.terminal import track

if TYPE_CHECKING:
    from ews.reports.dossier import Dossier

BANKS_PER_LOAD = 400
REPORTS_PER_COMMIT = 25
# Enough waiting work to keep the workers busy while the next banks are loaded.
REPORTS_AHEAD = 64
# When nothing gets through, the cause is not any one bank.
FAILURES_IN_A_ROW = 10


@dataclass
class Outcome:
    paths: list[Path] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    flaws: Flaws | None = None

    @property
    def made(self) -> int:
        return len(self.paths)

    def fail(self, subject: ReportSubject, cause: str) -> None:
        bank = f"{subject.bank_name} ({subject.bank_id})"
        self.failures.append(f"The report on {bank} was not made. {cause}")


def issue_bank_reports(workspace: Workspace, assessment_id: int, run_id: int) -> Outcome:
    """Bring each warned bank's report up to date. What fails stays due for the next run."""
    outcome = Outcome()
    try:
        archive.settle(workspace)
        with workspace.database.reading() as connection:
            assessment = runs.assessment_by_id(connection, assessment_id)
            due = banks_due(workspace, connection, assessment)
        if due:
            _make_bank_reports(workspace, assessment, due, outcome, run_id=run_id)
    except EwsError as error:
        outcome.failures.append(str(error))
    return outcome


def report_on_banks(
    workspace: Workspace,
    banks: Sequence[str] = (),
    *,
    top: int | None = None,
    every_bank: bool = False,
    language: str | None = None,
    out: Path | None = None,
) -> Outcome:
    """Make reports on the banks named, the riskiest or all; by default, on those on alert."""
    with workspace.database.reading() as connection:
        assessment = latest_assessment(connection)
        if banks:
            bank_ids = list(dict.fromkeys(find_bank_on(connection, bank) for bank in banks))
        elif top or every_bank:
            scores = scores_in(connection, ScoreSummary, assessment.assessment_id, limit=top)
            bank_ids = [score.bank_id for score in scores]
        else:
            bank_ids = list(worst_severities(connection, AlertFilter()))
    outcome = Outcome()
    if bank_ids:
        _make_bank_reports(workspace, assessment, bank_ids, outcome, language=language, out=out)
    warn_of(outcome.flaws)
    return outcome


def bank_pdf(workspace: Workspace, bank_id: str, as_of: date | None = None) -> tuple[str, bytes]:
    """Return a file name and any bank's report, now or as it stood on a day. It is not recorded."""
    from ews.operations.dossier import load_dossier
    from ews.reports.templates import fill

    dossier, stationery = load_dossier(workspace, bank_id, as_of), stationery_of(workspace)
    html = fill("bank.html", stationery, dossier=dossier)
    name = Path(_subject_of(workspace, dossier).series).name
    return name, print_report(html, stationery).content


def latest_assessment(connection: Connection) -> RecordedAssessment:
    assessment = runs.assessment_on(connection)
    if assessment is None:
        raise EwsError("Reports show what runs recorded, and there is none yet. Start `ews run`.")
    return assessment


def _make_bank_reports(
    workspace: Workspace,
    assessment: RecordedAssessment,
    bank_ids: Sequence[str],
    outcome: Outcome,
    *,
    language: str | None = None,
    out: Path | None = None,
    run_id: int | None = None,
) -> None:
    from ews.output.pdf import pdf_workers
    from ews.system.workers import Failure

    settings, stationery = workspace.settings.reports, stationery_of(workspace)
    archive.check_destination(workspace, out)
    wanted = workspace.language(language)
    ready: list[Report] = []
    failed_in_a_row = 0
    # The workers load WeasyPrint while this process loads the first banks.
    with pdf_workers(stationery, len(bank_ids), settings.workers, settings.timeout_seconds) as pool:
        dossiers = _dossiers(workspace, assessment, bank_ids)
        filled = _filled(workspace, dossiers, wanted, outcome)
        printed = pool.do_all(filled, ahead=REPORTS_AHEAD)
        for subject, pdf in track(printed, "Bank reports", len(bank_ids)):
            if isinstance(pdf, Failure):
                failed_in_a_row += 1
                outcome.fail(subject, pdf.cause)
            else:
                failed_in_a_row = 0
                ready.append((replace(subject, flaws=pdf.flaws), pdf.content))
                outcome.flaws = together([outcome.flaws, pdf.flaws])
            if failed_in_a_row == FAILURES_IN_A_ROW:
                outcome.failures.append("So many failed in a row that the rest were not tried.")
                break
            if len(ready) == REPORTS_PER_COMMIT:
                outcome.paths += archive.hand_out(workspace, ready, out, run_id)
                ready = []
        outcome.paths += archive.hand_out(workspace, ready, out, run_id)


def _dossiers(
    workspace: Workspace, assessment: RecordedAssessment, bank_ids: Sequence[str]
) -> Iterator[tuple["Dossier", str]]:
    from ews.operations.dossier import load_dossiers

    for start in range(0, len(bank_ids), BANKS_PER_LOAD):
        batch = bank_ids[start : start + BANKS_PER_LOAD]
        with workspace.database.reading() as connection:
            bases = bases_of(workspace, connection, assessment, batch)
            dossiers = load_dossiers(workspace, connection, assessment, batch)
        yield from ((each, bases[each.bank_id]) for each in dossiers)


def _filled(
    workspace: Workspace,
    dossiers: Iterable[tuple["Dossier", str]],
    language: Language,
    outcome: Outcome,
) -> Iterator[tuple[ReportSubject, str]]:
    """A template, or the code that it calls, may fail on one bank's figures and suit the rest."""
    from ews.reports.templates import fill

    stationery = stationery_of(workspace)
    # One in another language does not stand for the report that the night must issue.
    is_usual = language.code == workspace.settings.language
    for dossier, basis in dossiers:
        try:
            with reading_in(language):
                subject = _subject_of(workspace, dossier, basis if is_usual else None)
                html = fill("bank.html", stationery, dossier=dossier)
        except TemplateError as error:
            outcome.fail(subject, str(error))
        else:
            yield subject, html


def _subject_of(
    workspace: Workspace, dossier: "Dossier", basis: str | None = None
) -> ReportSubject:
    period = dossier.period or dossier.assessment.period
    name = bank_report_name(dossier.bank_id, dossier.bank_name, period)
    return ReportSubject(
        kind="bank",
        series=archive.series_in_language(workspace, f"banks/{period}/{name}"),
        as_of=dossier.assessment.as_of,
        period=period,
        bank_id=dossier.bank_id,
        bank_name=dossier.bank_name,
        basis=basis,
    )
