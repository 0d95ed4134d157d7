from datetime import date

import pytest

from ews.library import Supervision
from ews.operations import measures
from tests.operation.supervisor import MARCH, Supervisor

KIND = "unmet_measure"


class Desk(Supervisor):
    """Each bank's capital adequacy ratio is 105 / 700 = 15%, until a test changes A's."""

    @property
    def ews(self):
        return Supervision(self.workspace)

    def require(self, deadline, target=None, bank="A", type="Capital increase", **terms):
        terms |= {"target": target} if target else {}
        return self.ews.add_measure(bank, type, deadline, by="ana", **terms)

    def change(self, measure_id=1, **terms):
        self.ews.update_measure(measure_id, by="ana", **terms)

    def measure(self, measure_id=1, as_of=None):
        as_of = as_of and date.fromisoformat(as_of)
        found = measures.list_measures(self.workspace, state="all", as_of=as_of).records()
        return next((each for each in found if each["measure_id"] == measure_id), None)

    def standing(self, bank="A"):
        """The first measure's state, and its alert's severity or ending."""
        return self.measure()["state"], self.state(KIND, bank)


def capital(percent):
    return {"regulatory_capital": 7 * percent}


def _first_quarter(workspace, folder):
    Desk(workspace, folder).quarter(MARCH, capital(10))


@pytest.fixture
def desk(workspace, tmp_path, as_after):
    """It is 30 April 2024, and A's ratio for March is 10%."""
    return Desk(as_after(_first_quarter, workspace), tmp_path, files=1)
