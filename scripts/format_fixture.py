"""Keep a small filled workspace in the present format, for the tests of later migrations."""

import json
import shutil
import tempfile
from datetime import UTC, date, datetime, timedelta
from functools import partial
from itertools import count
from pathlib import Path

import msgspec

from ews.domain.alerts import AlertFilter
from ews.domain.vocabulary import Role
from ews.library import Supervision
from ews.operations.alerts import list_alerts
from ews.operations.dossier import load_dossier
from ews.operations.filings import list_filings
from ews.operations.ingest import ingest
from ews.operations.models import list_models
from ews.operations.nightly import run_night
from ews.operations.reports import list_reports, report_on_banks
from ews.operations.scores import list_scores
from ews.operations.workspace import Workspace, init_workspace
from ews.output.listing import Listing
from ews.simulation.sector import simulate_sector
from ews.store.migrations import known_revisions

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
NOW = datetime(2025, 1, 15, 12, tzinfo=UTC)
LATE_FILE = """bank_id,period,total_assets,net_income,fx_loans
B001,2024-06-30,,-500,40
B002,2024-09-30,-1,,
"""
# A group's consolidated figures, a weekly return, and a file that is then withdrawn.
OTHER_FILES = {
    "group.csv": "bank_id,period,basis,total_assets,total_equity\n"
    "B003,2024-09-30,consolidated,900000,20000\n",
    "weekly.csv": "bank_id,period,return,lcr\nB003,2025-01-10,weekly,0.8\n",
    "mistake.csv": "bank_id,period,nonperforming_loans\nB003,2024-09-30,1\n",
}
# These are put into words when they are shown, and a later release may word them better.
WORDED = ("reasons", "caveats", "finding", "message")


def answers(workspace: Workspace) -> dict[str, list[dict[str, object]]]:
    library = Supervision(workspace)
    listings = {
        "filings": Listing.of_frame(list_filings(workspace, "all", "B001")),
        "latest filings": Listing.of_frame(list_filings(workspace)),
        "consolidated": Listing.of_frame(library.filings(basis="consolidated")),
        "scores": list_scores(workspace, "all"),
        "alerts": list_alerts(workspace, AlertFilter(status="all")),
        "alerts then": list_alerts(workspace, AlertFilter(as_of=date(2024, 9, 1))),
        "models": list_models(workspace),
        "reports": list_reports(workspace),
        "timeline": Listing.of_frame(library.timeline("B003")),
        "measures": Listing.of_frame(library.measures(as_of=NOW.date())),
        "teams": Listing.of_frame(library.teams()),
        "loads": Listing.of_frame(library.loads()),
        "runs": Listing.of_frame(library.runs()),
        "set aside": Listing.of_frame(library.set_aside(everything=True)),
        "users": Listing.of_frame(library.users()),
    }
    found = {name: json.loads(listing.to_json()) for name, listing in listings.items()}
    dossier = load_dossier(workspace, "B003")
    recorded = (dossier.score, dossier.trail, dossier.peers)
    for name, part in zip(("score", "trail", "peers"), recorded, strict=True):
        found[name] = [msgspec.json.decode(msgspec.json.encode(part, enc_hook=str))]
    return found


def fill(workspace: Workspace, scratch: Path) -> None:
    library, by = Supervision(workspace), "examiner"
    ingest(workspace, simulate_sector(date(2024, 9, 30)).write(scratch))
    run_night(workspace, as_of=date(2024, 9, 1), reports=False)
    library.add_user(by, "not a real password", Role.EXAMINER)
    library.set_language(by, "es")
    library.set_team("Team North", by)
    library.add_measure("B003", "capital increase", "2025-06-30", target="R2 >= 30%", by=by)
    for name, text in ({"late.csv": LATE_FILE} | OTHER_FILES).items():
        (scratch / name).write_text(text)
        ingest(workspace, [scratch / name])
    library.withdraw_load(int(library.loads()["load_id"].max()), "Simulated.", by=by)
    library.void_run(run_night(workspace, reports=False).run_id, "Simulated.", by=by)
    run_night(workspace, reports=False)
    first, second, *_ = list_alerts(workspace, AlertFilter()).records()
    library.acknowledge(first["alert_id"], "A simulated note.", by=by)
    library.close_alert(second["alert_id"], "Simulated.", date(2025, 6, 1), by=by)
    library.assign_bank("B003", "Team North", by=by)
    report_on_banks(workspace, [first["bank_id"]])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "workspace")
        # It ticks, since a void run's models are told from earlier ones by their time.
        moments = (NOW - timedelta(hours=1, seconds=-each) for each in count())
        made = init_workspace(root, database_url=root / "ews.db", clock=partial(next, moments))
        fill(made, Path(scratch, "simulated"))
        kept = {
            name: [{key: row[key] for key in row if key not in WORDED} for row in rows]
            for name, rows in answers(made).items()
        }
        (root / "answers.json").write_text(json.dumps(kept | {"score": answers(made)["score"]}))
        made.database.close()
        shutil.make_archive(str(FIXTURES / f"format-{known_revisions()[-1]}"), "zip", root)
