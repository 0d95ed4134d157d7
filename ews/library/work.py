"""What examiners do: work a bank or one of its alerts, and follow measures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ews.domain.banks import BanksAsked
from ews.domain.vocabulary import Severity
from ews.library.base import Day, OnWorkspace, as_choice, as_day
from ews.operations import bank_work, measures, workflow

if TYPE_CHECKING:
    import pandas as pd


class Work(OnWorkspace):
    def banks_of(self, user: str, *, as_of: Day | None = None) -> pd.DataFrame:
        """The banks assigned to someone or their teams, or theirs in the register."""
        return bank_work.list_own_banks(self._workspace, user, as_day(as_of)).to_frame()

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
        return bank_work.snooze(self._workspace, str(bank), as_day(until), note, by=by)

    def note_on_bank(self, bank: str, text: str, *, by: str) -> None:
        """Add a note to the timeline of a bank that is, or has been, on alert."""
        bank_work.add_note(self._workspace, str(bank), text, by=by)

    def open_alert(self, bank: str, reason: str, severity: str = "watch", *, by: str) -> int:
        """Open an alert by hand, and return its id."""
        return workflow.open_alert(
            self._workspace, str(bank), reason, as_choice(Severity, severity), by=by
        )

    def set_severity(self, alert_id: int, severity: str, reason: str, *, by: str) -> None:
        """Raise or lower an alert that was opened by hand."""
        workflow.set_severity(
            self._workspace, int(alert_id), as_choice(Severity, severity), reason, by=by
        )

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
        workflow.snooze(self._workspace, int(alert_id), as_day(until), note, by=by)

    def close_alert(
        self, alert_id: int, reason: str, review_on: Day | None = None, *, by: str
    ) -> None:
        """Close an alert. It reopens at a higher severity, for a new reason, or on `review_on`."""
        workflow.close(self._workspace, int(alert_id), reason, as_day(review_on), by=by)

    def measures(
        self,
        *,
        bank: BanksAsked = None,
        state: str | None = None,
        owner: str | None = None,
        as_of: Day | None = None,
    ) -> pd.DataFrame:
        """The measures in force, the most pressing first. Ended ones need `state="all"`."""
        wanted = {"bank": bank, "state": state, "owner": owner, "as_of": as_day(as_of)}
        return measures.list_measures(self._workspace, **wanted).to_frame()

    def measure_history(self, measure_id: int, *, as_of: Day | None = None) -> pd.DataFrame:
        """All that people did to a measure and runs found of it, oldest first."""
        return measures.list_history(self._workspace, int(measure_id), as_day(as_of)).to_frame()

    def add_measure(self, bank: str, type: str, deadline: Day, *, by: str, **terms: str) -> int:
        """Record a measure, and return its id. Terms: target, owner, legal_basis, requirement."""
        given = {"type": type, "deadline": as_day(deadline), **terms}
        return measures.add_measure(self._workspace, str(bank), given, by=by).measure_id

    def update_measure(
        self, measure_id: int, *, note: str | None = None, by: str, **terms: Day | None
    ) -> None:
        """Change any term, such as `status="completed"`, or add a note. None clears a term."""
        terms |= {"deadline": as_day(terms["deadline"])} if "deadline" in terms else {}
        measures.update_measure(self._workspace, int(measure_id), terms, note=note, by=by)
