"""Runs, their trouble, and the models that they use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ews.library.base import Day, OnWorkspace, as_day
from ews.operations import trouble

if TYPE_CHECKING:
    import pandas as pd

    from ews.operations.nightly import Night
    from ews.operations.status import Health


class Running(OnWorkspace):
    def run(self, *, as_of: Day | None = None, reports: bool = True) -> Night:
        """Do one nightly run. The result has a `run_id`, `summary`, `notes` and `warnings`."""
        from ews.operations.nightly import run_night

        return run_night(self._workspace, as_of=as_day(as_of), reports=reports)

    def runs(self) -> pd.DataFrame:
        """The runs, newest first. One that was killed is `interrupted`."""
        from ews.operations.status import list_runs

        return list_runs(self._workspace).to_frame()

    def void_run(self, run_id: int, reason: str, *, by: str) -> None:
        """Undo a run that was made with a wrong clock."""
        from ews.operations.voiding import void_run

        void_run(self._workspace, int(run_id), reason=reason, by=by)

    def status(self) -> Health:
        """The health of the system itself. `problems` is empty when all is well."""
        from ews.operations.status import status

        return status(self._workspace)

    def trouble(self, *, everything: bool = False) -> pd.DataFrame:
        """The trouble that stands, and with `everything` what was mended or dismissed too."""
        return trouble.list_trouble(self._workspace, everything=everything).to_frame()

    def dismiss_trouble(self, trouble_id: str, reason: str, *, by: str) -> None:
        """Accept a trouble as it is."""
        trouble.dismiss_trouble(self._workspace, [trouble_id], reason=reason, by=by)

    def train(self, *, as_of: Day | None = None, preset: str | None = None, by: str = "ews") -> int:
        """Train a model, make it the active one, and return its version."""
        from ews.operations.train import train

        return train(self._workspace, as_of=as_day(as_of), preset=preset, by=by).model_id

    def models(self) -> pd.DataFrame:
        """The model versions, newest first."""
        from ews.operations.models import list_models

        return list_models(self._workspace).to_frame()

    def model(self, model_id: int | None = None) -> dict[str, object]:
        """A version's equations, cut-offs and statistics. By default, the active one's."""
        from ews.operations.models import show_model

        return show_model(self._workspace, model_id and int(model_id)).to_json()
