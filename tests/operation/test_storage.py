"""A night stores what changed, and every past night still reads back whole."""

import json
import math
from datetime import date, timedelta
from random import Random

import pandas as pd
import pytest
import sqlalchemy as sa
from msgspec.structs import replace

from ews.domain.alerts import AlertFilter
from ews.domain.scores import Score
from ews.errors import DatabaseError
from ews.operations import assessing
from ews.operations.alerts import list_alerts
from ews.operations.ingest import ingest
from ews.operations.train import train
from ews.operations.voiding import void_run
from ews.simulation.sector import simulate_sector
from ews.store import guards, parts, runs, scores
from ews.store.assessments import record_assessment
from ews.store.tables.runs import assessment_parts

LAST_PERIOD, FIRST_NIGHT = date(2024, 3, 31), date(2024, 6, 1)
AMENDABLE = ("nonperforming_loans", "net_income", "regulatory_capital", "risk_weighted_assets")


class Nights:
    """A simulated sector, and each thing that may happen to it between two nights."""

    def __init__(self, sector, banks, seed):
        self.sector, self.workspace, self.luck = sector, sector.workspace, Random(seed)
        simulated = simulate_sector(LAST_PERIOD, banks=banks, seed=seed)
        simulated.filings = [row for row in simulated.filings if row["period"].year >= 2022]
        self.latest = [row for row in simulated.filings if row["period"] == LAST_PERIOD]
        self.workspace.clock.set(str(FIRST_NIGHT))
        ingest(self.workspace, simulated.write(sector.folder))
        self.run()

    def run(self):
        self.last = self.sector.run(str(self.workspace.today() + timedelta(1)))

    def load(self, *rows):
        self.sector.load(pd.DataFrame(rows).to_csv(index=False))

    def amend(self, item=None):
        row, item = self.luck.choice(self.latest), item or self.luck.choice(AMENDABLE)
        self.load(row | {item: row[item] * self.luck.uniform(0.5, 1.5)})

    def leave(self):
        row = self.latest.pop(self.luck.randrange(len(self.latest)))
        self.load({"bank_id": row["bank_id"], "date": self.workspace.today(), "event": "merger"})

    def arrive(self):
        """One of the two files too little to be scored."""
        new = {"bank_id": f"N{self.sector.files}", "bank_name": "New", "period": LAST_PERIOD}
        self.latest.append(self.luck.choice(self.latest) | new)
        self.load(self.latest[-1], new | {"bank_id": f"U{self.sector.files}", "total_assets": 900})

    def void(self):
        self.amend()
        self.run()
        void_run(self.workspace, self.last.run_id, reason="The clock was wrong", by="ana")

    def new_model(self):
        train(self.workspace, preset="kazakhstan")

    def new_challenger(self):
        train(self.workspace, preset="starter", challenger=True)


@pytest.fixture
def recorded(monkeypatch):
    """What each night handed to the store."""
    handed = []

    def note(connection, *concluded):
        handed.append(concluded)
        record_assessment(connection, *concluded)

    monkeypatch.setattr(assessing, "record_assessment", note)
    return handed


def assert_reads_back(connection, heading, assessment, figures, challengers, stressed):
    key, bank_ids = heading.assessment_id, set(assessment.scores)
    expected = {b: replace(s, under_stress=stressed.get(b)) for b, s in assessment.scores.items()}
    peers = {group.peer_group: group for group in assessment.standing.peers()}
    found = scores.scores_in(connection, Score, key)
    assert {score.bank_id: score for score in found} == expected
    assert scores.scores_in(connection, Score, key, limit=3, offset=2) == found[2:5]
    assert scores.scores_in(connection, Score, key, [found[-1].bank_id]) == found[-1:]
    assert scores.trails_in(connection, heading, bank_ids) == assessment.trails
    assert scores.peer_groups_in(connection, key, peers) == peers
    assert runs.assessment_by_id(connection, key) == heading
    assert runs.sector_figures_in(connection, key) == figures
    assert {
        (e.model_id, e.bank_id): e.score for e in runs.challenger_scores_in(connection, key)
    } == {
        (model_id, bank_id): None if math.isnan(score) else score
        for model_id, verdicts in challengers.items()
        for bank_id, score in verdicts["score"].items()
    }
    in_sql = connection.exec_driver_sql(
        "SELECT bank_id, CAST(inputs AS text) FROM scores JOIN assessments USING (assessment_id)"
        f" WHERE assessment_id = {key}"
    )
    assert {b: {k: v and float(v) for k, v in json.loads(t).items()} for b, t in in_sql} == {
        bank_id: score.inputs for bank_id, score in expected.items()
    }


def test_any_sequence_of_nights_reads_back_as_it_was_assessed(
    sector, database_url, recorded, monkeypatch
):
    # So that a few nights of a few banks fill several blocks, and outgrow their chains.
    monkeypatch.setattr(parts, "MOST_BANKS_IN_BLOCK", 5)
    monkeypatch.setattr(parts, "LONGEST_CHAINS", range(2, 5))
    nights = Nights(sector, banks=24, seed=2 if database_url else 1)
    happenings = [nights.amend, nights.leave, nights.arrive] * 2
    happenings += [nights.void, nights.new_model, nights.new_challenger]
    for happen in nights.luck.sample(happenings, len(happenings)):
        happen()
        nights.run()

    with sector.workspace.database.reading() as connection:
        for concluded in recorded:
            assert_reads_back(connection, *concluded)
        counted = {each.assessment_id for each in runs.assessment_history(connection)}
        history = "SELECT assessment_id, bank_id, rank, score FROM score_history"
        assert set(connection.exec_driver_sql(history)) == {
            (heading.assessment_id, score.bank_id, score.rank, score.score)
            for heading, assessment, *_ in recorded
            for score in assessment.scores.values()
            if heading.assessment_id in counted
        }
    assert len(counted) == len(recorded) - 1 >= 9
    assert any(challengers for *_, challengers, _ in recorded)


def test_banks_read_back_from_their_blocks_as_the_sector_doubles_and_halves(insolvent):
    sizes, nights = [90, 210, 420, 99, 0, 400, 90], {}
    with insolvent.workspace.database.writing() as connection:
        first = runs.assessment_on(connection)
        for key, banks in enumerate(sizes, start=2):
            runs.add_assessment(connection, replace(first, assessment_id=key, banks=banks))
            nights[key] = {str(n + key): n / key if n else math.inf for n in range(banks)}
            parts.add_by_bank(connection, key, banks, {"figure": nights[key]})

        for key, figures in nights.items():
            found = parts.read_by_bank(connection, key, len(figures), {"figure": float}, figures)
            assert found == {"figure": figures}


def bytes_in_use(workspace):
    with workspace.database.reading() as connection:
        return connection.exec_driver_sql("SELECT sum(pgsize - unused) FROM dbstat").scalar()


@pytest.mark.parametrize("database_url", [None])
def test_a_night_with_one_amended_figure_stores_little_more_than_the_ranks(sector):
    nights = Nights(sector, banks=150, seed=1)

    for item in AMENDABLE[:3]:
        nights.amend(item)
        before = bytes_in_use(sector.workspace)
        nights.run()

        assert "Scored" in nights.last.summary
        # A bank's whole score is some 9,000 bytes.
        assert bytes_in_use(sector.workspace) - before < 200 * len(nights.latest)


@pytest.mark.parametrize("database_url", [None])
def test_a_damaged_part_is_refused_and_never_read_as_other_figures(insolvent):
    with insolvent.workspace.database.writing() as connection:
        guards.drop_guards(connection)
        its = assessment_parts.c.part == "percentiles/1"
        content = bytearray(connection.scalar(sa.select(assessment_parts.c.content).where(its)))
        content[len(content) // 2] ^= 1
        connection.execute(assessment_parts.update().where(its).values(content=content))

        with pytest.raises(DatabaseError, match="damaged in percentiles"):
            scores.scores_in(connection, Score, 1)


@pytest.mark.parametrize("database_url", [None])
def test_listing_alerts_reads_no_other_nights_scores(insolvent):
    database, plans = insolvent.workspace.database, []

    @sa.event.listens_for(database.engine, "before_cursor_execute")
    def explain(connection, cursor, statement, values, context, is_many):
        if "scores" in statement:
            plans.extend(
                row[-1] for row in cursor.execute(f"EXPLAIN QUERY PLAN {statement}", values)
            )

    list_alerts(insolvent.workspace, AlertFilter())

    assert {step.split()[0] for step in plans if "score_" in step} == {"SEARCH"}
