"""The scenarios that ship, those that a workspace has saved, and changes to either."""

import hashlib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, Final

from ews.errors import EwsError, NotFoundError
from ews.language import in_english, later, tr
from ews.language.recorded import did_you_mean
from ews.operations.workspace import Workspace
from ews.output.listing import Listing
from ews.stress.scenario import Scenario

USUAL_SCENARIO: Final = "adverse"
SHIPPED: Final = Path(str(files("ews.stress") / "scenarios"))
LARGEST_SCENARIO_BYTES: Final = 64 * 1024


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
