"""A sector of ten banks in which a little of everything has happened."""

from ews.domain.alerts import AlertFilter
from ews.domain.vocabulary import Severity
from ews.operations import workflow
from ews.operations.alerts import find_alerts
from tests.operation.conftest import HEADER, SmallSector

NAMES = {
    "B001": "Banco de Crédito",
    "B002": "Harbour Bank",
    "B003": "Harbour Savings",
    "B004": "Банк Надія",
    "B005": "Łódź Spółdzielczy",
    "B006": "Upland Bank",
    "B007": "Grand Union",
    "B008": "Quiet Mutual",
    "B009": "Valley Bank",
    "B010": "Coast Bank",
}
ASSETS = {bank: 1000 * number for number, bank in enumerate(NAMES, start=1)}
REGISTER = """\
bank_id,valid_from,examiner,region,systemic
B001,2020-01-01,José,North,no
B002,2020-01-01,José,North,no
B003,2020-01-01,Olena,Південь,no
B007,2020-01-01,Olena,North,yes
"""


def file_quarter(sector, period, insolvent, names=None, without=()):
    rows = [
        f"{bank},{name},{period},{ASSETS[bank]},{ASSETS[bank] * share},{ASSETS[bank] / 100}"
        for bank, name in (NAMES | (names or {})).items()
        if bank not in without
        for share in [-0.02 if bank in insolvent else 0.1]
    ]
    sector.load("\n".join([HEADER, *rows]))


def eventful_sector(workspace, folder):
    """In June B001 to B003 are insolvent. By September B002 and the sound B008 have failed, B003
    is recovering, B001 has a new name, and B004 and the systemic B007 are insolvent too.
    """
    sector = SmallSector(workspace, folder)
    workspace.clock.set("2024-05-01")
    file_quarter(sector, "2024-03-31", {"B001", "B002", "B003"}, {"B001": "Caja Antigua"})
    sector.load(REGISTER)
    sector.run("2024-06-01")
    workspace.clock.set("2024-07-10")
    workflow.open_alert(workspace, "B001", "A tip-off", Severity.HIGH, by="maria")
    workflow.open_alert(workspace, "B006", "A rumour", Severity.HIGH, by="maria")
    workspace.clock.set("2024-08-01")
    file_quarter(sector, "2024-06-30", {"B001", "B004", "B007"}, without={"B002", "B008"})
    sector.load("bank_id,date,event\nB002,2024-06-20,failure\nB008,2024-06-25,failure")
    sector.run("2024-09-01")


def alerts_of(workspace, bank):
    return find_alerts(workspace, AlertFilter(bank=bank))
