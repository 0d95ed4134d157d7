"""The supported Python interface: the same operations as the command line, giving DataFrames."""

from __future__ import annotations

from datetime import date, datetime
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, overload

from ews.domain.alerts import AlertFilter, Order
from ews.domain.banks import BanksAsked, texts_of
from ews.domain.loads import MissingFiling
from ews.domain.scores import RankedBank
from ews.domain.vocabulary import SetAsideStatus, Severity
from ews.errors import EwsError
from ews.operations import (
    alerts,
    bank_work,
    browse,
    changes,
    loads,
    measures,
    scores,
    teams,
    trouble,
    workflow,
)
from ews.operations.workspace import Workspace
from ews.output.listing import Listing

if TYPE_CHECKING:
    import pandas as pd

    from ews.domain.uploads import Preview
    from ews.operations.ingest.summary import IngestSummary
    from ews.operations.nightly import Night

# A date, a pandas Timestamp, or text such as "2024-03-31".
Day = date | str


class Supervision:
    """One workspace. Mistakes raise `ews.EwsError`.

    A `bank` is an id or part of a name. Where it only narrows a list, it can be several.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workspace.database.close()

    def alerts(
        self,
        *,
        as_of: Day | None = None,
        bank: BanksAsked = None,
        status: str | None = None,
        severity: str | None = None,
        kind: str | None = None,
        since: Day | None = None,
        untouched_days: int | None = None,
        assignee: str | None = None,
        examiner: str | None = None,
        region: str | None = None,
    ) -> pd.DataFrame:
        """Alerts, worst first. Closed ones need `status="closed"` or `status="all"`."""
        wanted = AlertFilter(
            as_of=_day(as_of),
            bank=bank,
            status=status,
            severity=severity,
            kind=kind,
            since=_day(since),
            untouched_days=untouched_days,
            assignee=assignee,
            examiner=examiner,
            region=region,
        )
        return alerts.list_alerts(self._workspace, wanted).to_frame()

    def watch_list(
        self,
        *,
        as_of: Day | None = None,
        severity: str | None = None,
        examiner: str | None = None,
        region: str | None = None,
        order: Order = "severity",
    ) -> pd.DataFrame:
        """One row for each bank on alert. `attrs["scored_on"]` is None if nothing was scored."""
        wanted = AlertFilter(
            as_of=_day(as_of), severity=severity, examiner=examiner, region=region, order=order
        )
        frame = alerts.watch_list(self._workspace, wanted).to_frame()
        scored_on = alerts.scored_on(self._workspace, wanted.as_of)
        # As text, since pandas writes `attrs` into a Parquet file as JSON.
        frame.attrs["scored_on"] = scored_on and scored_on.isoformat()
        return frame

    def changes(
        self,
        *,
        since: Day | None = None,
        as_of: Day | None = None,
        bank: BanksAsked = None,
        examiner: str | None = None,
        region: str | None = None,
    ) -> pd.DataFrame:
        """What runs and people changed, exits first; by default, from the last run with news on."""
        wanted = AlertFilter(
            since=_day(since), as_of=_day(as_of), bank=bank, examiner=examiner, region=region
        )
        return changes.what_changed(self._workspace, wanted).listing().to_frame()

    def banks(self, search: str | None = None, *, as_of: Day | None = None) -> pd.DataFrame:
        """The live banks, or any that a search finds by id or any name, riskiest first."""
        found, _ = browse.list_banks(self._workspace, search and str(search), _day(as_of))
        return Listing.of(RankedBank.__struct_fields__, found).to_frame()

    def timeline(self, bank: str) -> pd.DataFrame:
        """All that runs and people did about one bank, oldest first."""
        return alerts.timeline(self._workspace, str(bank)).to_frame()

    def scores(
        self, *, period: Day | None = None, bank: BanksAsked = None, as_of: Day | None = None
    ) -> pd.DataFrame:
        """Recorded scores: each bank's latest, those of one period, or of `period="all"`."""
        listing = scores.list_scores(self._workspace, _period(period), bank, _day(as_of))
        return listing.to_frame()

    def ratios(
        self,
        *,
        period: Day | None = None,
        bank: BanksAsked = None,
        basis: str | None = None,
        return_name: str | None = None,
    ) -> pd.DataFrame:
        """R1 to R15 and the other indicators, as fractions. `period` is as for `scores`."""
        from ews.operations.ratios import list_ratios

        return list_ratios(
            self._workspace, _period(period), bank, basis=basis, return_name=return_name
        )

    def filings(
        self,
        *,
        period: Day | None = None,
        bank: BanksAsked = None,
        basis: str | None = None,
        return_name: str | None = None,
    ) -> pd.DataFrame:
        """The items as filed. `period` is as for `scores`."""
        from ews.operations.filings import list_filings

        return list_filings(
            self._workspace, _period(period), bank, basis=basis, return_name=return_name
        )

    def sector(
        self, *, period: Day | None = None, by: str | None = None, as_of: Day | None = None
    ) -> pd.DataFrame:
        """The sector's amounts and ratios, whole or `by` peer_group, type or region."""
        from ews.operations.sector import list_sector

        return list_sector(self._workspace, _period(period), by, _day(as_of)).to_frame()

    def stress(
        self,
        scenario: str | PathLike[str] | None = None,
        *,
        bank: BanksAsked = None,
        as_of: Day | None = None,
        **changes: object,
    ) -> pd.DataFrame:
        """Each bank under a scenario, whose keys can be changed: `stress(npl_increase=0.5)`."""
        from ews.operations.scenarios import name_or_file
        from ews.operations.stress import stress

        source = Path(scenario) if isinstance(scenario, PathLike) else name_or_file(scenario)
        review = stress(self._workspace, source, changes, bank=bank, as_of=_day(as_of))
        return review.listing.to_frame()

    def ingest(
        self,
        *paths: str | PathLike[str],
        profile: str | None = None,
        restore: bool = False,
        period: Day | None = None,
        bank: str | None = None,
    ) -> IngestSummary:
        """Load files or folders. The result's `problems` explain whatever was set aside."""
        from ews.operations.ingest import ingest

        return ingest(
            self._workspace,
            [Path(path) for path in paths],
            profile=profile,
            restore=restore,
            period=_day(period),
            bank=bank,
        )

    def preview(
        self,
        *paths: str | PathLike[str],
        profile: str | None = None,
        restore: bool = False,
        period: Day | None = None,
        bank: str | None = None,
    ) -> Preview:
        """What `ingest` and a run would change, as `load`, `amended` and `alerts`. Keeps none."""
        from ews.operations.ingest import ingest
        from ews.operations.ingest.preview import preview_load

        load = partial(
            ingest, self._workspace, [Path(path) for path in paths],
            profile=profile, restore=restore, period=_day(period), bank=bank,
        )  # fmt: skip
        return preview_load(self._workspace, load)

    def not_filed(self) -> pd.DataFrame:
        """The banks that have not filed for a period that has ended, by what is loaded now."""
        missing = loads.not_filed(self._workspace)
        return Listing.of(MissingFiling.__struct_fields__, missing).to_frame()

    def set_aside(
        self, *, everything: bool = False, bank: str | None = None, file: str | None = None
    ) -> pd.DataFrame:
        """The rows and files that are set aside, and with `everything` all that ever were."""
        from ews.operations.set_aside import list_set_aside

        status = None if everything else SetAsideStatus.OPEN
        return list_set_aside(self._workspace, status=status, bank=bank, file=file).to_frame()

    def accept_set_aside(self, *ids: int, file: str | None = None, reason: str, by: str) -> int:
        """Put rows, or all of a file's, to use as they were filed. Return how many they were."""
        from ews.operations.set_aside import accept

        return accept(self._workspace, list(map(int, ids)), file=file, reason=reason, by=by)

    def dismiss_set_aside(self, *ids: int, file: str | None = None, reason: str, by: str) -> int:
        """Leave rows or files out, and take them off the list. Return how many they were."""
        from ews.operations.set_aside import dismiss

        return dismiss(self._workspace, list(map(int, ids)), file=file, reason=reason, by=by)

    def loads(self) -> pd.DataFrame:
        """The files that were taken in, the latest first."""
        return loads.list_loads(self._workspace).to_frame()

    def withdraw_load(self, load_id: int, reason: str, *, by: str) -> None:
        """Take a mistaken file out of use. Past runs stay as they were."""
        loads.withdraw_load(self._workspace, int(load_id), reason=reason, by=by)

    def train(self, *, as_of: Day | None = None, preset: str | None = None) -> int:
        """Train a model, make it the active one, and return its version."""
        from ews.operations.train import train

        return train(self._workspace, as_of=_day(as_of), preset=preset).model_id

    def run(self, *, as_of: Day | None = None, reports: bool = True) -> Night:
        """Do one nightly run. The result has a `run_id`, `summary`, `notes` and `warnings`."""
        from ews.operations.nightly import run_night

        return run_night(self._workspace, as_of=_day(as_of), reports=reports)

    def runs(self) -> pd.DataFrame:
        """The runs, newest first. One that was killed is `interrupted`."""
        from ews.operations.status import list_runs

        return list_runs(self._workspace).to_frame()

    def monthly_report(
        self,
        month: Day | None = None,
        *,
        examiner: str | None = None,
        region: str | None = None,
        language: str | None = None,
        out: str | PathLike[str] | None = None,
    ) -> list[Path]:
        """Issue the PDF and workbook of the month that holds a day, or write copies to `out`."""
        from ews.operations.reports.monthly import monthly_report

        return monthly_report(
            self._workspace, _day(month),
            examiner=examiner, region=region, language=language, out=Path(out) if out else None,
        )  # fmt: skip

    def tokens(self, user: str | None = None) -> pd.DataFrame:
        """The API tokens that still work: one user's, or everyone's."""
        from ews.operations.users import list_tokens

        return list_tokens(self._workspace, of=user).to_frame()

    def revoke_token(self, token_id: int) -> None:
        """Stop an API token from working."""
        from ews.operations.users import revoke_token

        revoke_token(self._workspace, int(token_id))

    def void_run(self, run_id: int, reason: str, *, by: str) -> None:
        """Undo a run that was made with a wrong clock."""
        from ews.operations.voiding import void_run

        void_run(self._workspace, int(run_id), reason=reason, by=by)

    def trouble(self, *, everything: bool = False) -> pd.DataFrame:
        """The trouble that stands, and with `everything` what was mended or dismissed too."""
        return trouble.list_trouble(self._workspace, everything=everything).to_frame()

    def dismiss_trouble(self, trouble_id: str, reason: str, *, by: str) -> None:
        """Accept a trouble as it is."""
        trouble.dismiss_trouble(self._workspace, [trouble_id], reason=reason, by=by)

    def compare(self, *banks: BanksAsked, as_of: Day | None = None) -> pd.DataFrame:
        """Up to five banks, one row each, with their standing, ratios and amounts."""
        from ews.operations.comparison import compare_banks

        asked = [text for each in banks for text in texts_of(each)]
        return compare_banks(self._workspace, asked, _day(as_of)).listing.to_frame()

    def measures(
        self,
        *,
        bank: BanksAsked = None,
        state: str | None = None,
        owner: str | None = None,
        as_of: Day | None = None,
    ) -> pd.DataFrame:
        """The measures in force, the most pressing first. Ended ones need `state="all"`."""
        wanted = {"bank": bank, "state": state, "owner": owner, "as_of": _day(as_of)}
        return measures.list_measures(self._workspace, **wanted).to_frame()

    def measure_history(self, measure_id: int, *, as_of: Day | None = None) -> pd.DataFrame:
        """All that people did to a measure and runs found of it, oldest first."""
        return measures.list_history(self._workspace, int(measure_id), _day(as_of)).to_frame()

    def add_measure(self, bank: str, type: str, deadline: Day, *, by: str, **terms: str) -> int:
        """Record a measure, and return its id. Terms: target, owner, legal_basis, requirement."""
        given = {"type": type, "deadline": _day(deadline), **terms}
        return measures.add_measure(self._workspace, str(bank), given, by=by).measure_id

    def update_measure(
        self, measure_id: int, *, note: str | None = None, by: str, **terms: Day | None
    ) -> None:
        """Change any term, such as `status="completed"`, or add a note. None clears a term."""
        terms |= {"deadline": _day(terms["deadline"])} if "deadline" in terms else {}
        measures.update_measure(self._workspace, int(measure_id), terms, note=note, by=by)

    def banks_of(self, user: str, *, as_of: Day | None = None) -> pd.DataFrame:
        """The banks assigned to someone or their teams, or theirs in the register."""
        return bank_work.list_own_banks(self._workspace, user, _day(as_of)).to_frame()

    def take_up_bank(
        self, bank: str, note: str | None = None, *, wake: bool = False, by: str
    ) -> list[int]:
        """Acknowledge a bank's open alerts, with `wake` its snoozed ones too. Return their ids."""
        return bank_work.take_up(self._workspace, str(bank), note, wake=wake, by=by)

    def assign_bank(self, bank: str, to: str | None, *, by: str) -> None:
        """Give a bank and its alerts, present and to come, to a user, a team, or None."""
        bank_work.assign(self._workspace, str(bank), to, by=by)

    def snooze_bank(self, bank: str, until: Day, note: str | None = None, *, by: str) -> list[int]:
        """Snooze the alerts that a bank has, and return their ids."""
        return bank_work.snooze(self._workspace, str(bank), _day(until), note, by=by)

    def note_on_bank(self, bank: str, text: str, *, by: str) -> None:
        """Add a note to the timeline of a bank that is, or has been, on alert."""
        bank_work.add_note(self._workspace, str(bank), text, by=by)

    def teams(self) -> pd.DataFrame:
        """The teams that a bank can be assigned to, with their members."""
        return teams.list_teams(self._workspace).to_frame()

    def set_team(self, team: str, *members: str) -> None:
        """Make a team of some users, or replace its members."""
        teams.set_team(self._workspace, team, members)

    def remove_team(self, team: str) -> None:
        """Remove a team. Its banks stay under its name until they are assigned again."""
        teams.remove_team(self._workspace, team)

    def open_alert(self, bank: str, reason: str, severity: str = "watch", *, by: str) -> int:
        """Open an alert by hand, and return its id."""
        return workflow.open_alert(self._workspace, str(bank), reason, _severity(severity), by=by)

    def set_severity(self, alert_id: int, severity: str, reason: str, *, by: str) -> None:
        """Raise or lower an alert that was opened by hand."""
        workflow.set_severity(self._workspace, int(alert_id), _severity(severity), reason, by=by)

    def acknowledge(self, alert_id: int, note: str | None = None, *, by: str) -> None:
        """Record that someone has taken an alert up."""
        workflow.acknowledge(self._workspace, int(alert_id), note, by=by)

    def assign(self, alert_id: int, to: str | None, *, by: str) -> None:
        """Give one alert to a person or a team, or with None to nobody."""
        workflow.assign(self._workspace, int(alert_id), to, by=by)

    def note(self, alert_id: int, text: str, *, by: str) -> None:
        """Add a note to an alert."""
        workflow.add_note(self._workspace, int(alert_id), text, by=by)

    def snooze(self, alert_id: int, until: Day, note: str | None = None, *, by: str) -> None:
        """Snooze an alert until a day. An escalation wakes it."""
        workflow.snooze(self._workspace, int(alert_id), _day(until), note, by=by)

    def close_alert(
        self, alert_id: int, reason: str, review_on: Day | None = None, *, by: str
    ) -> None:
        """Close an alert. It reopens at a higher severity, for a new reason, or on `review_on`."""
        workflow.close(self._workspace, int(alert_id), reason, _day(review_on), by=by)


@overload
def _day(day: Day) -> date: ...
@overload
def _day(day: None) -> None: ...
def _day(day: Day | None) -> date | None:
    if day is None or isinstance(day, date):
        return day.date() if isinstance(day, datetime) else day
    try:
        return date.fromisoformat(day)
    except ValueError:
        raise EwsError(f"{day!r} is not a date. Write it as 2024-03-31.") from None


def _severity(severity: str) -> Severity:
    if severity not in list(Severity):
        raise EwsError(f"{severity!r} is no severity. Choose from {', '.join(Severity)}.")
    return Severity(severity)


def _period(period: Day | None) -> str | None:
    return None if period is None else "all" if period == "all" else _day(period).isoformat()
