"""Stress tests on a workspace. They record nothing, and need no earlier run."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ews.domain.banks import BanksAsked
from ews.errors import EwsError, NotFoundError
from ews.language import in_english, tr
from ews.operations import freshness
from ews.operations.scenarios import scenario_of
from ews.operations.train import model_for_run
from ews.operations.workspace import Workspace
from ews.store import models
from ews.store.filings import find_banks

if TYPE_CHECKING:
    from ews.reports.stress import StressReview
    from ews.stress.brief import BriefAssessment


class Baselines:
    """Keeps the last unshocked assessment, so that a server answers one what-if after another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last: dict[tuple[date, str], BriefAssessment] = {}

    @contextmanager
    def on(self, workspace: Workspace, as_of: date) -> Iterator["BriefAssessment"]:
        """It works its parts out as they are asked for, so one thread has it at a time."""
        with self._lock:
            with workspace.database.reading() as connection:
                model_id = models.active_model_id(connection, as_of)
                key = as_of, freshness.fingerprint(connection, workspace.settings, model_id, as_of)
            if key not in self._last:
                self._last.clear()
                self._last[key] = _unshocked(workspace, as_of)
            yield self._last[key]

    def prepare(self, workspace: Workspace, as_of: date | None) -> None:
        """Do what every what-if shares, while a person is still filling in the form."""
        with self.on(workspace, as_of or workspace.today()) as before:
            before.found  # noqa: B018


def stress(
    workspace: Workspace,
    source: str | Path | None = None,
    changes: Mapping[str, Any] | None = None,
    *,
    bank: BanksAsked = None,
    as_of: date | None = None,
    baselines: Baselines | None = None,
) -> "StressReview":
    """Test every live bank, or some, on what was known on a day."""
    from ews.reports.stress import StressReview
    from ews.stress.outcome import stress_test

    name, scenario = scenario_of(workspace, source, changes or {})
    with workspace.database.reading() as connection:
        bank_ids = find_banks(connection, bank)
    as_of = as_of or workspace.today()
    with (baselines or Baselines()).on(workspace, as_of) as before:
        for bank_id in (e for e in bank_ids or () if e not in before.population.live.index):
            raise NotFoundError(
                tr(
                    "Bank {bank} was not live on {day}. Try an earlier day.",
                    bank=bank_id,
                    day=as_of,
                )
            )
        return StressReview(name, stress_test(before, scenario, bank_ids))


def _unshocked(workspace: Workspace, as_of: date) -> "BriefAssessment":
    from ews.assess import assess
    from ews.store.sector import SectorReader
    from ews.stress.brief import BriefAssessment

    with workspace.database.reading() as connection:
        sector = SectorReader(connection, workspace.settings, as_of).recent_sector()
    if sector.filings.empty:
        raise EwsError(tr("No main return was known on {day}. Load some first.", day=as_of))
    with in_english():
        model, _ = model_for_run(workspace, as_of, store=False)
    before = BriefAssessment.of(assess(sector, model, workspace.settings))
    if before.standing.banks.empty:
        raise EwsError(tr("No live bank had a usable filing on {day}.", day=as_of))
    return before
