"""Reasons as codes beside their English, and scores that are stored only where they changed."""

import re

import sqlalchemy as sa
from alembic import op

from ews.store.parts import add_by_bank, add_parts

revision = "0002"
down_revision = "0001"

# Each table's new column of codes, and the column of sentences that it goes with.
CODED = (
    ("alerts", "coded_reason", "reason"),
    ("alert_states", "coded_reason", "reason"),
    ("alert_events", "coded_reason", "reason"),
    ("alert_events", "coded_note", "note"),
    ("scores", "coded_unscorable", "unscorable"),
)
SET_ASIDE = re.compile(r"The filing of (\S+) was set aside: (.*)", re.DOTALL)
RESTATED = re.compile(r"Profit for (\S+) was restated on (\S+), from \S+ to (\S+)\.")
ON_THE_SCORE = "The score "
ENDINGS = (
    "cleared", "corrected", "replaced", "failure", "merger", "closure", "stopped filing", "new id",
    "by hand",
)  # fmt: skip
ACTIONS = (
    "opened", "continued", "escalated", "eased", "improving", "woken", "acknowledged", "assigned",
    "unassigned", "noted", "snoozed", "closed",
)  # fmt: skip
# The columns that leave `scores` and `assessments` for `assessment_parts`.
SCORE_PARTS = (
    "percentiles", "components", "components_year_ago", "reasons", "changes", "caveats",
    "explanation", "rules",
)  # fmt: skip
HEADING = ("indicators", "stand_ins", "rules", "stopped_filing")


def upgrade() -> None:
    op.create_table(
        "in_step",
        sa.Column("held", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("held", name=op.f("pk_in_step")),
    )
    op.add_column("assessments", sa.Column("stand_ins", sa.JSON))
    op.add_column("reports", sa.Column("flaws", sa.JSON))

    # A sentence that was recorded stays as it was written, as a JSON string.
    as_json = "to_json" if op.get_bind().dialect.name == "postgresql" else "json_quote"
    for table, coded, written in CODED:
        op.add_column(table, sa.Column(coded, sa.JSON))
        op.execute(f"UPDATE {table} SET {coded} = {as_json}({written}) WHERE {written} IS NOT NULL")
    _allow_new_codes()
    _keep_stand_ins()
    _code_causes()
    _add_assignments()
    _add_troubles()
    _add_wording()
    _add_voiding()
    _add_file_history()
    _add_analysts()
    _add_kinds()
    _add_departures()
    _add_known_names()
    _add_measures()
    _store_what_changed()


def _add_measures() -> None:
    def bank_id(table: str) -> sa.Column:
        key = sa.ForeignKey("banks.bank_id", name=op.f(f"fk_{table}_bank_id"))
        return sa.Column("bank_id", sa.Text, key, nullable=False)

    op.create_table(
        "measure_revisions",
        sa.Column("measure_id", sa.Integer, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        bank_id("measure_revisions"),
        sa.Column("happened_on", sa.Date, nullable=False),
        sa.Column("recorded_at", sa.DateTime, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("note", sa.Text),
        sa.Column("type", sa.Text, nullable=False),
        sa.Column("requirement", sa.Text),
        sa.Column("legal_basis", sa.Text),
        sa.Column("owner", sa.Text, nullable=False),
        sa.Column("deadline", sa.Date, nullable=False),
        sa.Column("target", sa.Text),
        sa.Column("status", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("measure_id", "revision", name=op.f("pk_measure_revisions")),
        sa.CheckConstraint(
            sa.column("status").in_(["open", "completed", "withdrawn"]),
            name=op.f("ck_measure_revisions_status"),
        ),
    )
    made_by = sa.ForeignKey(
        "assessments.assessment_id", name=op.f("fk_measure_checks_assessment_id")
    )
    op.create_table(
        "measure_checks",
        sa.Column("measure_id", sa.Integer, nullable=False),
        sa.Column("assessment_id", sa.Integer, made_by, nullable=False),
        bank_id("measure_checks"),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("target", sa.Text),
        sa.Column("outcome", sa.Text),
        sa.Column("period", sa.Date),
        sa.Column("finding", sa.Text),
        sa.Column("coded_finding", sa.JSON),
        sa.Column("bank_left_as", sa.Text),
        sa.PrimaryKeyConstraint("measure_id", "assessment_id", name=op.f("pk_measure_checks")),
    )


def _add_departures() -> None:
    run = sa.ForeignKey("runs.run_id", name=op.f("fk_departures_run_id"))
    bank = sa.ForeignKey("banks.bank_id", name=op.f("fk_departures_bank_id"))
    op.create_table(
        "departures",
        sa.Column("run_id", sa.Integer, run, nullable=False),
        sa.Column("bank_id", sa.Text, bank, nullable=False),
        sa.Column("bank_name", sa.Text, nullable=False),
        sa.Column("happened_on", sa.Date, nullable=False),
        sa.Column("ending", sa.Text, nullable=False),
        sa.Column("coded_note", sa.JSON),
        sa.PrimaryKeyConstraint("run_id", "bank_id", name=op.f("pk_departures")),
        sa.CheckConstraint(sa.column("ending").in_(ENDINGS), name=op.f("ck_departures_ending")),
    )


def _add_known_names() -> None:
    bank = sa.ForeignKey("banks.bank_id", name=op.f("fk_known_names_bank_id"))
    op.create_table(
        "known_names",
        sa.Column("bank_id", sa.Text, bank, nullable=False),
        sa.Column("bank_name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("bank_id", "bank_name", name=op.f("pk_known_names")),
        sqlite_with_rowid=False,
    )
    named = (
        f"SELECT bank_id, bank_name FROM {table} WHERE bank_name IS NOT NULL"
        for table in ("filings", "register")
    )
    op.execute(f"INSERT INTO known_names {' UNION '.join(named)}")


def _add_assignments() -> None:
    op.create_table(
        "assignments",
        sa.Column("assignment_id", sa.Integer, nullable=False),
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text),
        sa.Column("assignee", sa.Text),
        sa.Column("assigned_on", sa.Date, nullable=False),
        sa.Column("recorded_at", sa.DateTime, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("assignment_id", name=op.f("pk_assignments")),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["banks.bank_id"], name=op.f("fk_assignments_bank_id")
        ),
    )
    op.execute(
        "INSERT INTO assignments (bank_id, kind, assignee, assigned_on, recorded_at, actor)"
        " SELECT bank_id, kind, event.assignee, happened_on, recorded_at, actor"
        " FROM alert_events AS event JOIN alerts ON alerts.alert_id = event.alert_id"
        " WHERE action = 'assigned' ORDER BY event_id"
    )
    op.create_table(
        "teams",
        sa.Column("team", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("team", name=op.f("pk_teams")),
    )
    op.create_table(
        "team_members",
        sa.Column("team", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("team", "name", name=op.f("pk_team_members")),
        sa.ForeignKeyConstraint(
            ["team"], ["teams.team"], name=op.f("fk_team_members_team"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["name"], ["users.name"], name=op.f("fk_team_members_name"), ondelete="CASCADE"
        ),
    )


def _add_troubles() -> None:
    op.create_table(
        "troubles",
        sa.Column("entry_id", sa.Integer, nullable=False),
        sa.Column("trouble_id", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("trouble", sa.JSON, nullable=False),
        sa.Column("raised_at", sa.DateTime, nullable=False),
        sa.Column("ended_at", sa.DateTime),
        sa.Column("dismissed_at", sa.DateTime),
        sa.Column("dismissed_by", sa.Text),
        sa.Column("reason", sa.Text),
        sa.PrimaryKeyConstraint("entry_id", name=op.f("pk_troubles")),
    )
    for table, mark in (("subscriptions", "last"), ("outbox", "after"), ("outbox", "last")):
        column = sa.Column(f"{mark}_entry_id", sa.Integer, nullable=False, server_default="0")
        op.add_column(table, column)
    op.add_column("runs", sa.Column("notes", sa.JSON))
    op.add_column("loads", sa.Column("figure_columns", sa.JSON))


def _add_wording() -> None:
    """What was stored before has none, and stays in English."""
    for table in (
        "set_aside", "runs", "assessments", "troubles", "models", "model_activations", "backtests",
    ):  # fmt: skip
        op.add_column(table, sa.Column("wording", sa.JSON))


def _add_voiding() -> None:
    op.add_column("runs", sa.Column("voided_at", sa.DateTime))
    op.add_column("runs", sa.Column("voided_by", sa.Text))
    op.add_column("runs", sa.Column("void_reason", sa.Text))
    op.create_table(
        "void_records",
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("value", sa.Integer, nullable=False),
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("key", "value", name=op.f("pk_void_records")),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"], name=op.f("fk_void_records_run_id")),
    )


def _add_file_history() -> None:
    def load_id(table: str, name: str = "load_id") -> sa.Column:
        key = sa.ForeignKey("loads.load_id", name=op.f(f"fk_{table}_{name}"))
        return sa.Column(name, sa.Integer, key, nullable=False)

    op.add_column("loads", sa.Column("modified_at", sa.DateTime))
    op.add_column("loads", sa.Column("first_load_id", sa.Integer))
    op.execute(
        "UPDATE loads SET first_load_id = (SELECT min(earlier.load_id) FROM loads AS earlier"
        " WHERE earlier.sha256 = loads.sha256 AND earlier.load_id < loads.load_id"
        " AND earlier.kind <> 'refusal')"
    )
    op.create_table(
        "withdrawals",
        load_id("withdrawals"),
        load_id("withdrawals", "decision_load_id"),
        sa.Column("withdrawn_by", sa.Text, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("load_id", name=op.f("pk_withdrawals")),
    )
    bank = sa.ForeignKey("banks.bank_id", name=op.f("fk_voided_filings_bank_id"))
    op.create_table(
        "voided_filings",
        sa.Column("period", sa.Date, nullable=False),
        sa.Column("bank_id", sa.Text, bank, nullable=False),
        load_id("voided_filings"),
        sa.PrimaryKeyConstraint("period", "bank_id", "load_id", name=op.f("pk_voided_filings")),
    )
    op.create_table(
        "repeats",
        sa.Column("period", sa.Date, nullable=False),
        load_id("repeats"),
        sa.Column("bank_ids", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("period", "load_id", name=op.f("pk_repeats")),
    )
    with op.batch_alter_table("events") as events:
        events.drop_constraint(op.f("pk_events"), type_="primary")
        events.create_primary_key(op.f("pk_events"), ["bank_id", "date", "event", "load_id"])


def _add_analysts() -> None:
    name, roles = op.f("ck_users_role"), ("viewer", "examiner", "analyst", "admin")
    with op.batch_alter_table("users") as users:
        users.drop_constraint(name, type_="check")
        users.create_check_constraint(name, sa.column("role").in_(roles))
    op.add_column("users", sa.Column("language", sa.Text))
    op.add_column("loads", sa.Column("sent_by", sa.Text))
    op.add_column("runs", sa.Column("started_by", sa.Text))


def _add_kinds() -> None:
    """All that was stored so far is solo, and of the main return."""
    usual = {"basis": "solo", "return_name": "main"}
    keys = {
        "filings": ["period", "bank_id", *usual, "version"],
        "filing_blocks": ["period", *usual],
        "load_periods": ["period", *usual, "load_id"],
        "later_supplies": ["period", "bank_id", *usual, "load_id"],
        "repeats": ["period", *usual, "load_id"],
        "restatements": ["period", "bank_id", *usual, "load_id"],
        "voided_filings": ["period", "bank_id", *usual, "load_id"],
    }
    for table in (*keys, "set_aside"):
        for name, value in usual.items():
            op.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default=value))
    for table, key in keys.items():
        options = {"sqlite_with_rowid": table != "filings"}
        with op.batch_alter_table(table, table_kwargs=options) as batch:
            batch.drop_constraint(op.f(f"pk_{table}"), type_="primary")
            batch.create_primary_key(op.f(f"pk_{table}"), key)
    op.add_column("register", sa.Column("type", sa.Text))
    op.add_column("register", sa.Column("group", sa.Text))


def _table(name: str, *columns: str, json: str) -> sa.TableClause:
    return sa.table(name, *map(sa.column, columns), sa.column(json, sa.JSON))


def _allow_new_codes() -> None:
    for table in ("alerts", "alert_states", "alert_events"):
        name = op.f(f"ck_{table}_closed_as")
        with op.batch_alter_table(table) as batch:
            batch.drop_constraint(name, type_="check")
            batch.create_check_constraint(name, sa.column("closed_as").in_(ENDINGS))
            if table == "alert_events":
                name = op.f("ck_alert_events_action")
                batch.drop_constraint(name, type_="check")
                batch.create_check_constraint(name, sa.column("action").in_(ACTIONS))


def _keep_stand_ins() -> None:
    """Give each assessment those of its sources, so that no later edit reaches its reports."""
    connection = op.get_bind()
    sources = _table("sources", "source", "rank", json="stand_ins")
    assessments = _table("assessments", "last_load_id", json="stand_ins")
    loads = sa.table("loads", sa.column("load_id"), sa.column("source"))
    for load_id in connection.scalars(sa.select(assessments.c.last_load_id).distinct()).all():
        used = sources.c.source.in_(sa.select(loads.c.source).where(loads.c.load_id <= load_id))
        query = sa.select(sources.c.stand_ins).where(used).order_by(*sources.c["rank", "source"])
        stand_ins = {
            item: text for each in connection.scalars(query) for item, text in each.items()
        }
        of_load = assessments.update().where(assessments.c.last_load_id == load_id)
        connection.execute(of_load.values(stand_ins=stand_ins))


def _code_causes() -> None:
    """Two kinds had a sentence as their cause. Left so, what a person closed would reopen."""
    connection = op.get_bind()
    set_aside = sa.text("SELECT message, cause FROM set_aside ORDER BY set_aside_id")
    cause_of = dict(connection.execute(set_aside).all())

    def coded(cause: str) -> str:
        if found := SET_ASIDE.fullmatch(cause):
            return f"set_aside:{found[1]}:{cause_of.get(found[2])}"
        if found := RESTATED.fullmatch(cause):
            return f"restated:{found[1]}:{found[2]}:{found[3].replace(',', '')}"
        return cause

    for name, key in (("alerts", "alert_id"), ("alert_events", "event_id")):
        table = _table(name, key, json="causes")
        query = sa.select(table).where(sa.cast(table.c.causes, sa.Text).contains(" was "))
        for row_id, causes in connection.execute(query).all():
            update = table.update().where(table.c[key] == row_id)
            connection.execute(update.values(causes=list(map(coded, causes))))


def _store_what_changed() -> None:
    connection, stored = op.get_bind(), sa.MetaData()
    old = ("scores", "peer_bands", "challenger_scores")
    stored.reflect(connection, only=old)
    scores, assessments = stored.tables["scores"], stored.tables["assessments"]
    versions, ranks = _add_score_tables(scores)
    listed = sa.select(*assessments.c["assessment_id", "banks"]).order_by("assessment_id")
    for assessment_id, banks in connection.execute(listed).all():
        _move_summaries(scores, versions, ranks, assessment_id)
        _move_parts(stored, assessment_id, banks)
    for name in HEADING:
        op.drop_column("assessments", name)
    for table in old:
        op.drop_table(table)


def _add_score_tables(scores: sa.Table) -> tuple[sa.Table, sa.Table]:
    def key(table: str, name: str, target: str = "assessments.assessment_id") -> sa.Column:
        reference = sa.ForeignKey(target, name=op.f(f"fk_{table}_{name}"))
        return sa.Column(
            name, sa.Text if name == "bank_id" else sa.Integer, reference, nullable=False
        )

    op.create_table(
        "assessment_parts",
        sa.Column("part", sa.Text, nullable=False),
        key("assessment_parts", "assessment_id"),
        sa.Column("rests_on", sa.Integer),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("part", "assessment_id", name=op.f("pk_assessment_parts")),
    )
    left_out = ("assessment_id", "bank_id", "rank", "inputs", *SCORE_PARTS)
    versions = op.create_table(
        "score_versions",
        sa.Column("version_id", sa.Integer, nullable=False, autoincrement=False),
        key("score_versions", "first_assessment_id"),
        key("score_versions", "bank_id", "banks.bank_id"),
        *(
            sa.Column(c.name, c.type, nullable=c.nullable)
            for c in scores.c
            if c.name not in left_out
        ),
        sa.Column("inputs", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("version_id", name=op.f("pk_score_versions")),
        sa.CheckConstraint(
            "probability BETWEEN 0 AND 1", name=op.f("ck_score_versions_probability")
        ),
    )
    indexed = ["period", "first_assessment_id"]
    op.create_index(op.f("ix_score_versions_period_first_assessment_id"), versions.name, indexed)
    ranks = op.create_table(
        "score_ranks",
        key("score_ranks", "assessment_id"),
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("rank", sa.Integer),
        key("score_ranks", "version_id", "score_versions.version_id"),
        sa.PrimaryKeyConstraint("assessment_id", "bank_id", name=op.f("pk_score_ranks")),
        sqlite_with_rowid=False,
    )
    return versions, ranks


def _move_summaries(
    scores: sa.Table, versions: sa.Table, ranks: sa.Table, assessment_id: int
) -> None:
    def comparable(column: sa.ColumnElement) -> sa.ColumnElement:
        return sa.cast(column, sa.Text) if isinstance(column.type, sa.JSON) else column

    names, before = versions.c.keys()[2:], scores.alias("before")
    of_it = scores.c.assessment_id == assessment_id
    unchanged = sa.exists().where(
        before.c.assessment_id == assessment_id - 1,
        before.c.bank_id == scores.c.bank_id,
        *(comparable(before.c[n]).is_not_distinct_from(comparable(scores.c[n])) for n in names),
    )
    last_id = op.get_bind().scalar(sa.select(sa.func.max(versions.c.version_id))) or 0
    new_id = last_id + sa.func.row_number().over(order_by=scores.c.bank_id)
    new = sa.select(new_id, scores.c.assessment_id, *scores.c[tuple(names)]).where(
        of_it, ~unchanged
    )
    op.execute(versions.insert().from_select(versions.c.keys(), new))
    latest = sa.select(versions.c.bank_id, sa.func.max(versions.c.version_id).label("version_id"))
    latest = latest.group_by(versions.c.bank_id).subquery()
    placed = sa.select(*scores.c["assessment_id", "bank_id", "rank"], latest.c.version_id)
    placed = placed.where(of_it, latest.c.bank_id == scores.c.bank_id)
    op.execute(ranks.insert().from_select(ranks.c.keys(), placed))


def _move_parts(stored: sa.MetaData, assessment_id: int, banks: int) -> None:
    connection = op.get_bind()

    def rows(name: str, *columns: str) -> list[sa.Row]:
        table = stored.tables[name]
        query = sa.select(*table.c[columns]).where(table.c.assessment_id == assessment_id)
        return list(connection.execute(query.order_by(*table.primary_key)))

    for name in SCORE_PARTS:
        values = dict(rows("scores", "bank_id", name))
        if name == "caveats":
            values = {bank_id: list(map(_marked, each)) for bank_id, each in values.items()}
        add_by_bank(connection, assessment_id, banks, {name: values})
    bands = rows("peer_bands", "peer_group", "banks", "quartiles")
    verdicts = rows("challenger_scores", "model_id", "bank_id", "flagged", "score", "probability")
    parts = {
        "heading": rows("assessments", *HEADING)[0]._asdict() | {"wording": None},
        "peer_bands": {each.peer_group: each._asdict() for each in bands},
        "challengers": list(map(tuple, verdicts)),
    }
    add_parts(connection, assessment_id, parts)


def _marked(caveat: str) -> str | dict[str, str]:
    """Those that go into a report's verdict were known by their first words."""
    return {"code": "written_caveat", "text": caveat} if caveat.startswith(ON_THE_SCORE) else caveat
