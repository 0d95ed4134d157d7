from datetime import date, timedelta
from random import Random

import sqlalchemy as sa

from ews.domain.alerts import AlertChange, AlertFilter
from ews.domain.vocabulary import Action
from ews.operations.alerts import list_alerts, watch_list
from ews.store.alert_queries import alert_history
from ews.store.alerts import record_events
from tests.operation.conftest import SmallSector

FIRST_DAY = date(2024, 1, 1)
DAYS = [FIRST_DAY + timedelta(days) for days in range(12)]
CHOICES = {
    "severity": ["watch", "high", "critical"],
    "status": ["open", "acknowledged"],
    "assignee": ["ana", "bo"],
    "reason": ["Thin capital", "Bad loans", "Losses"],
}


def test_each_field_on_a_day_is_the_last_one_set_by_then_in_any_order_of_dates(site):
    workspace, random = site.workspace, Random(6)
    opening = {"bank_name": "A bank", "severity": "watch", "status": "open", "reason": "A tip-off"}
    recorded = [(FIRST_DAY, opening | {"assignee": None, "touched_on": None})]
    with workspace.database.writing() as connection:
        opened = AlertChange(None, "B20", "manual", Action.OPENED, opening)
        [alert_id] = record_events(connection, [opened], FIRST_DAY, workspace.now(), run_id=1)
        for _ in range(30):
            day, by = random.choice(DAYS[::2]), random.choice([{"run_id": 1}, {"actor": "ana"}])
            names = random.choices(list(CHOICES), k=random.randint(1, 2))
            changes = [{name: random.choice(CHOICES[name])} for name in names]
            events = [
                AlertChange(alert_id, "B20", "manual", Action.CONTINUED, sets) for sets in changes
            ]
            record_events(connection, events, day, workspace.now(), **by)
            touched = {"touched_on": day} if "actor" in by else {}
            recorded += [(day, sets | touched) for sets in changes]
        state = alert_history.selected_columns
        spans = sa.select(state.valid_from, state.valid_until).where(state.alert_id == alert_id)
        starts, ends = zip(*sorted(connection.execute(spans)), strict=True)

    assert list(starts) == sorted({day for day, _ in recorded})
    assert ends == (*starts[1:], date.max)
    for as_of in (*DAYS, None):
        by_then = (sets for day, sets in recorded if day <= (as_of or date.max))
        expected = {name: value for sets in by_then for name, value in sets.items()}
        wanted = AlertFilter(as_of=as_of, bank="B20", kind="manual")
        [alert] = list_alerts(workspace, wanted).records()
        assert {name: alert[name] for name in expected} == expected


def test_an_examiner_or_region_narrows_the_alerts_to_their_banks(workspace, tmp_path):
    workspace.clock.set("2024-05-01")
    sector = SmallSector(workspace, tmp_path)
    sector.file("2024-03-31", equity={"B05": -20, "B06": -10, "B07": -5})
    sector.load("bank_id,examiner,region\nB05,ana,North\nB06,ana,South\nB07,bo,North")
    sector.run("2024-06-01")

    def banks(**filters):
        return {row["bank_id"] for row in watch_list(workspace, AlertFilter(**filters)).records()}

    assert banks(examiner="ana") == {"B05", "B06"}
    assert banks(examiner="ana", region="North", as_of=date(2024, 6, 1)) == {"B05"}
