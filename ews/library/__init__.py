"""The supported Python interface: the same operations as the command line, giving DataFrames."""

from typing import Self

from ews.library.loading import Loading
from ews.library.people import People
from ews.library.questions import Questions
from ews.library.reporting import Reporting
from ews.library.running import Running
from ews.library.work import Work


class Supervision(Questions, Loading, Running, Reporting, Work, People):
    """One workspace. Mistakes raise `ews.EwsError`.

    A `bank` is an id or part of a name. Where it only narrows a list, it can be several.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workspace.database.close()
