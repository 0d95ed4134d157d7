import io
import json

import openpyxl
import pytest
import sqlalchemy as sa

from ews.library import Supervision
from ews.operations.ingest import ingest
from tests.web.conftest import one_database

# Pydantic only warns of an answer that departs from its published shape.
pytestmark = pytest.mark.filterwarnings("error:Pydantic serializer")

ALERTS = "/api/v1/alerts"
COMPARED = ("alert_id", "bank_id", "bank_name", "kind", "severity", "status", "reason")
SELECT = f"SELECT {', '.join(COMPARED)} FROM"
QUESTIONS = [
    ({}, f"{SELECT} alerts_now WHERE status <> 'closed'"),
    (
        {"as_of": "2024-07-01"},
        f"{SELECT} alert_history WHERE status <> 'closed'"
        " AND valid_from <= '2024-07-01' AND valid_until > '2024-07-01'",
    ),
    (
        {"status": "all", "severity": "critical", "since": "2024-08-01"},
        f"{SELECT} alerts_now WHERE severity = 'critical' AND opened_on >= '2024-08-01'",
    ),
]


def compared(alerts):
    return [tuple(alert[name] for name in COMPARED) for alert in alerts]


def test_shell_library_sql_and_api_give_the_same_alerts(site, cli):
    examiner, workspace = site.visitor("examiner"), site.workspace
    examiner.post(f"{ALERTS}/{site.alert_on('B05')}/acknowledge")
    examiner.post(f"{ALERTS}/{site.alert_on('B06')}/close", json={"reason": "Recapitalised"})
    answers = []
    for filters, sql in QUESTIONS:
        options = [f"--{name.replace('_', '-')}={value}" for name, value in filters.items()]
        shell = json.loads(cli(workspace, "alerts", "list", "--format=json", *options).stdout)
        api = examiner.get(ALERTS, params=filters).json()["items"]
        library = Supervision(workspace).alerts(**filters).to_dict("records")
        with workspace.database.reading() as connection:
            view = connection.execute(sa.text(sql)).mappings().all()

        assert api == shell
        assert compared(library) == compared(api)
        assert sorted(compared(view)) == sorted(compared(api))
        answers.append(frozenset(compared(api)))
    assert all(answers)
    assert len(set(answers)) == len(QUESTIONS)


def test_following_next_gives_every_row_once(site):
    viewer = site.visitor("viewer")
    for query in (
        "alerts?status=all", "watchlist?order=opened", "banks?search=b", "banks?as_of=2024-07-01",
        "scores?period=all", "scores?period=2024-03-31", "timeline?bank=B05", "runs?offset=0",
    ):  # fmt: skip
        whole = viewer.get(f"/api/v1/{query}&limit=1000").json()["items"]
        rows, address = [], f"/api/v1/{query}&limit={len(whole) // 3 + 1}"
        while address:
            page = viewer.get(address).json()
            rows, address = rows + page["items"], page["next"]
        assert len(whole) > 1, query
        assert rows == whole, query


@one_database
def test_each_action_is_recorded_under_the_tokens_user(site):
    examiner = site.visitor("examiner")
    opened = examiner.post(ALERTS, json={"bank": "Надія", "reason": "A tip-off"})
    assert opened.status_code == 201
    for action, body, status in [
        ("acknowledge", {"note": "Seen"}, "acknowledged"),
        ("assign", {"to": "Olena"}, "acknowledged"),
        ("note", {"note": "Called the board"}, "acknowledged"),
        ("snooze", {"until": "2024-10-01"}, "snoozed"),
        ("close", {"reason": "Unfounded"}, "closed"),
    ]:
        alert = examiner.post(f"{ALERTS}/{opened.json()['alert_id']}/{action}", json=body).json()
        assert alert["status"] == status
    assert (alert["bank_id"], alert["assignee"]) == ("B08", "Olena")
    assert [event["actor"] for event in alert["events"]] == ["examiner"] * 6


@one_database
def test_status_tells_a_monitor_what_is_set_aside_and_that_a_run_is_overdue(site):
    viewer = site.visitor("viewer")
    [problem] = viewer.get("/api/v1/status").json()["problems"]
    assert "1 row is set aside" in problem
    assert [row["file_row"] for row in viewer.get("/api/v1/set-aside").json()["items"]] == [2]
    site.workspace.clock.set("2024-09-05")
    assert "overdue" in viewer.get("/api/v1/status").json()["problems"][0]


def test_a_mistake_gets_json_that_names_it(empty_site):
    examiner = empty_site.visitor("examiner")
    as_json = {"headers": {"Content-Type": "application/json"}}
    for answer, status, words in [
        (examiner.get(f"{ALERTS}?bank=nonesuch"), 404, "No bank has"),
        (examiner.get(f"{ALERTS}?limit=0"), 422, "limit"),
        (examiner.post(f"{ALERTS}/1/note", json={"note": "x" * 10_001}), 422, "10000"),
        (examiner.post(f"{ALERTS}/1/note", content="{", **as_json), 422, "JSON"),
        (examiner.post(f"{ALERTS}/1/note", content=r'{"note": "\ud800"}', **as_json), 422, "note"),
        (examiner.delete(f"{ALERTS}/1"), 405, "Not Allowed"),
    ]:
        assert (answer.status_code, words in answer.json()["detail"]) == (status, True), answer.text


def test_openapi_describes_the_api_and_its_token(empty_site):
    description = empty_site.visitor().get("/openapi.json").json()
    assert all(path.startswith("/api/v1/") for path in description["paths"])
    listing = description["paths"][ALERTS]["get"]
    assert listing["security"] == [{"HTTPBearer": []}]
    assert {"as_of", "bank", "limit", "offset"} <= {each["name"] for each in listing["parameters"]}


@one_database
def test_filings_and_ratios_are_given_by_basis_and_return(site, tmp_path):
    path = tmp_path / "weekly.csv"
    path.write_text("bank_id,period,basis,return,lcr\nB05,2024-05-03,consolidated,weekly,0.9")
    supervision, viewer = Supervision(site.workspace), site.visitor("viewer")
    ingest(site.workspace, [path])

    asked = {"basis": "consolidated", "return": "weekly"}
    for name in ("filings", "ratios"):
        (row,) = viewer.get(f"/api/v1/{name}", params=asked).json()["items"]
        assert (row["bank_id"], row["period"], row["lcr"]) == ("B05", "2024-05-03", 0.9)
        listed = getattr(supervision, name)(basis="consolidated", return_name="weekly")
        assert listed["lcr"].tolist() == [0.9]
    assert viewer.get("/api/v1/filings", params={"return": "daily"}).status_code == 404
    assert viewer.get("/api/v1/ratios", params={"limit": 3}).json()["next"]


@pytest.mark.parametrize("role", ["examiner", "analyst"])
def test_trouble_is_listed_and_dismissed(empty_site, role):
    user = empty_site.visitor(role)
    [trouble] = user.get("/api/v1/trouble").json()["items"]
    assert trouble["message"].startswith("No run is on record.")

    user.post(f"/api/v1/trouble/{trouble['trouble_id']}/dismiss", json={"reason": "It is new"})

    assert user.get("/api/v1/trouble").json()["items"] == []


@one_database
def test_a_stress_test_comes_as_a_workbook_in_the_language_asked_for(site):
    viewer = site.visitor("viewer")

    answer = viewer.get("/api/v1/stress.xlsx?loan_losses.gross_loans=1%25&language=ru")

    assert not openpyxl.load_workbook(io.BytesIO(answer.content)).sheetnames[0].isascii()
    assert viewer.get("/api/v1/backtest").status_code == 404
