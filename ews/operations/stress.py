"""Stress tests on a workspace. They record nothing, and need no earlier run."""

import hashlib
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from ews.domain.banks import BanksAsked
from ews.errors import EwsError, NotFoundError
from ews.language import in_english, later, tr
from ews.language.recorded import did_you_mean
from ews.operations import freshness
from ews.operations.train import model_for_run, stored_model
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.store import models, runs
from ews.store.filings import find_banks
from ews.stress.scenario import Scenario

if TYPE_CHECKING:
    from ews.reports.stress import StressReview
    from ews.stress.brief import BriefAssessment

USUAL_SCENARIO: Final = "adverse"
SHIPPED: Final = Path(str(files("ews.stress") / "scenarios"))
LARGEST_SCENARIO_BYTES: Final = 64 * 1024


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


def scenario_files(workspace: Workspace) -> dict[str, Path]:
    """Return them by name. One that the workspace has saved takes a shipped one's place."""
    found = (path for folder in (SHIPPED, workspace.scenarios) for path in folder.glob("*.toml"))
    return dict(sorted({path.stem: path for path in found if path.is_file()}.items()))


@in_english()
def list_scenarios(workspace: Workspace) -> Listing:
    """A file with a mistake is listed with that, so that it hides no other."""
    from ews.reports.scenarios import shocks_in_words

    def described(name: str) -> list[str | None]:
        try:
            _, scenario = scenario_of(workspace, name, {})
        except EwsError as error:
            return [name, name, f"It cannot be used. {error}", None]
        shocks = " ".join(shocks_in_words(scenario, workspace.settings.amount_unit))
        return [name, scenario.title, shocks, scenario.source or None]

    rows = list(map(described, scenario_files(workspace)))
    return Listing(["scenario", "title", "shocks", "source"], rows)


def name_or_file(text: str | None) -> str | Path | None:
    """For the shell and Python. A server takes only names."""
    return (
        Path(text) if text and (text.lower().endswith(".toml") or Path(text).name != text) else text
    )


def scenario_of(
    workspace: Workspace, source: str | Path | None, changes: Mapping[str, Any]
) -> tuple[str, Scenario]:
    """Return a name for files, and a scenario. Changes alone start from no shock at all."""
    if not source and changes:
        return _named_apart("what-if", Scenario(title=later("What if")).with_changes(changes))
    source = source or USUAL_SCENARIO
    if not isinstance(source, Path):
        if source not in (saved := scenario_files(workspace)):
            hint = did_you_mean(source, saved).strip()
            hint = hint or tr("Choose from {names}.", names=", ".join(saved))
            raise NotFoundError(
                f"{tr('There is no scenario called {name}.', name=repr(source))} {hint}"
            )
        source = saved[source]
    if not source.is_file():
        raise NotFoundError(f"There is no file {source}.")
    if source.stat().st_size > LARGEST_SCENARIO_BYTES:
        raise EwsError(f"{source} is too large for a scenario, which has a few lines.")
    stated = Scenario.from_toml(source)
    scenario = stated.with_changes({"title": stated.title or source.stem, **changes})
    if scenario.with_changes({"title": stated.title}) != stated:
        # What was changed must not pass under the authority of the original's source.
        amended = {"title": tr("{title}, amended", title=tr(scenario.title)[:160]), "source": ""}
        return _named_apart(source.stem, stated.with_changes({**amended, **changes}))
    return source.stem, scenario


def _named_apart(name: str, scenario: Scenario) -> tuple[str, Scenario]:
    digest = hashlib.sha256(scenario.model_dump_json(exclude={"title"}).encode()).hexdigest()
    return f"{name}-{digest[:6]}", scenario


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
        last = runs.assessment_on(connection, as_of)
        # While the last run stands so does its model, which spares a fit.
        stands = last and freshness.stands(workspace, connection, last, as_of)
        model = (
            stored_model(connection, last.model_id) if last and last.model_id and stands else None
        )
    if sector.filings.empty:
        raise EwsError(tr("No main return was known on {day}. Load some first.", day=as_of))
    with in_english():
        model = model or model_for_run(workspace, as_of, store=False)[0]
    before = BriefAssessment.of(assess(sector, model, workspace.settings))
    if before.standing.banks.empty:
        raise EwsError(tr("No live bank had a usable filing on {day}.", day=as_of))
    return before
