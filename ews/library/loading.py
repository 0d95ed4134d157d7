"""Taking files in, and putting right what came with them."""

from __future__ import annotations

from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from ews.domain.banks import BanksAsked
from ews.domain.loads import MissingFiling
from ews.domain.vocabulary import SetAsideStatus
from ews.library.base import Day, OnWorkspace, as_day
from ews.operations import loads
from ews.output.listing import Listing

if TYPE_CHECKING:
    import pandas as pd

    from ews.domain.uploads import Preview
    from ews.operations.ingest.summary import IngestSummary


class Loading(OnWorkspace):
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
            period=as_day(period),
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
            profile=profile, restore=restore, period=as_day(period), bank=bank,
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

    def loads(self, *, bank: BanksAsked = None) -> pd.DataFrame:
        """The files that were taken in, the latest first."""
        return loads.list_loads(self._workspace, bank).to_frame()

    def withdraw_load(self, load_id: int, reason: str, *, by: str) -> None:
        """Take a mistaken file out of use. Past runs stay as they were."""
        loads.withdraw_load(self._workspace, int(load_id), reason=reason, by=by)
