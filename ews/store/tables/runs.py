"""Runs, and the record of what each one concluded."""

import sqlalchemy as sa

from ews.domain.vocabulary import Ending, RunStatus
from ews.store.tables.base import Json, Moment, metadata, one_of

# One judgement of the whole sector. A night with nothing new points to the last one.
# The fields of RecordedAssessment that have no column here are in `assessment_parts`.
assessments = sa.Table(
    "assessments",
    metadata,
    sa.Column("assessment_id", sa.Integer, primary_key=True),
    sa.Column("as_of", sa.Date, nullable=False, index=True),
    # The latest period that most banks had filed.
    sa.Column("period", sa.Date, nullable=False),
    sa.Column("months_per_filing", sa.Integer, nullable=False),
    sa.Column("jurisdiction", sa.Text),
    # Null where banks were ranked by weakest component; `no_model_because` then says why.
    sa.Column("model_id", sa.ForeignKey("models.model_id")),
    sa.Column("no_model_because", sa.Text),
    # With `as_of`, this selects exactly the filings that were seen.
    sa.Column("last_load_id", sa.Integer, nullable=False),
    # While the inputs keep this fingerprint, the assessment stands until `expires_on`.
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("expires_on", sa.Date),
    sa.Column("banks", sa.Integer, nullable=False),
    sa.Column("banks_flagged", sa.Integer, nullable=False),
    sa.Column("banks_on_alert", sa.Integer, nullable=False),
    sa.Column("total_assets", sa.Double),
    sa.Column("assets_on_alert", sa.Double),
    sa.Column("wording", Json),
    sa.Column("program_version", sa.Text, nullable=False),
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("run_id", sa.Integer, primary_key=True),
    sa.Column("as_of", sa.Date, nullable=False),
    sa.Column("started_at", Moment, nullable=False),
    sa.Column("finished_at", Moment),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("assessment_id", sa.ForeignKey("assessments.assessment_id")),
    sa.Column("summary", sa.Text),
    sa.Column("warnings", Json),
    sa.Column("error", sa.Text),
    sa.Column("notes", Json),
    sa.Column("wording", Json),
    # A void run keeps the status with which it ended.
    sa.Column("voided_at", Moment),
    sa.Column("voided_by", sa.Text),
    sa.Column("void_reason", sa.Text),
    # The user who asked for it in the browser or the API, if one did.
    sa.Column("started_by", sa.Text),
    one_of("status", (each for each in RunStatus if each != RunStatus.VOID)),
)

# What stays on record but no longer counts: the row whose `key`, such as model_id, has `value`.
void_records = sa.Table(
    "void_records",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("value", sa.Integer, primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.run_id"), nullable=False),
)


def counts(id_column: sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
    """Hold for the rows whose id, in a column named as in its own table, is not void."""
    void = void_records.c
    return ~sa.exists().where(void.key == id_column.name, void.value == id_column)


# A bank's ScoreSummary but for its rank, and its inputs. It has a new row only when they change.
score_versions = sa.Table(
    "score_versions",
    metadata,
    sa.Column("version_id", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("first_assessment_id", sa.ForeignKey("assessments.assessment_id"), nullable=False),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), nullable=False),
    sa.Column("bank_name", sa.Text, nullable=False),
    sa.Column("period", sa.Date, nullable=False),
    sa.Column("filing_version", sa.Integer, nullable=False),
    sa.Column("periods_behind", sa.Integer, nullable=False),
    sa.Column("total_assets", sa.Double),
    sa.Column("peer_group", sa.Text, nullable=False),
    sa.Column("examiner", sa.Text),
    sa.Column("region", sa.Text),
    sa.Column("systemic", sa.Boolean),
    sa.Column("mda", sa.Double),
    sa.Column("logit", sa.Double),
    sa.Column("probit", sa.Double),
    sa.Column("mda_flag", sa.Boolean),
    sa.Column("logit_flag", sa.Boolean),
    sa.Column("probit_flag", sa.Boolean),
    sa.Column("flagged", sa.Boolean, nullable=False),
    sa.Column("score", sa.Double),
    sa.Column("probability", sa.Double),
    sa.Column("unscorable", sa.Text),
    sa.Column("coded_unscorable", Json),
    sa.Column("inputs", Json, nullable=False),
    sa.Index(None, "period", "first_assessment_id"),
    sa.CheckConstraint("probability BETWEEN 0 AND 1", name="probability"),
)
OF_A_VERSION = tuple(score_versions.c.keys()[2:])

# One row per live bank and assessment, unscorable banks included. An index would double its size.
score_ranks = sa.Table(
    "score_ranks",
    metadata,
    sa.Column("assessment_id", sa.ForeignKey("assessments.assessment_id"), primary_key=True),
    sa.Column("bank_id", sa.Text, primary_key=True),
    # 1 is the riskiest. Null, like `score`, where `unscorable` gives a reason.
    sa.Column("rank", sa.Integer),
    sa.Column("version_id", sa.ForeignKey("score_versions.version_id"), nullable=False),
    sqlite_with_rowid=False,
)
SCORE_COLUMNS = {
    **score_ranks.c["assessment_id", "bank_id", "rank"],
    **{name: score_versions.c[name] for name in OF_A_VERSION if name != "bank_id"},
}

# The view of those two as one. To read most columns of many rows, join the two: it is quicker.
scores = sa.Table(
    "scores",
    sa.MetaData(),
    sa.Column("assessment_id", sa.ForeignKey(assessments.c.assessment_id)),
    *(
        sa.Column(name, each.type)
        for name, each in SCORE_COLUMNS.items()
        if name != "assessment_id"
    ),
)

# See parts.py. A copy is the difference from the part's copy in the assessment that it `rests_on`.
assessment_parts = sa.Table(
    "assessment_parts",
    metadata,
    sa.Column("part", sa.Text, primary_key=True),
    sa.Column("assessment_id", sa.ForeignKey("assessments.assessment_id"), primary_key=True),
    sa.Column("rests_on", sa.Integer),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

# Each bank that a run found to have left, whether or not it was on alert. A bank has a second row
# if its ending changes, as when one that stopped filing proves to have failed.
departures = sa.Table(
    "departures",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.run_id"), primary_key=True),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), primary_key=True),
    sa.Column("bank_name", sa.Text, nullable=False),
    sa.Column("happened_on", sa.Date, nullable=False),
    sa.Column("ending", sa.Text, nullable=False),
    sa.Column("coded_note", Json),
    one_of("ending", Ending),
)
