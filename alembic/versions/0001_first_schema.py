"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "backtests",
        sa.Column("backtest_id", sa.Integer, nullable=False),
        sa.Column("made_at", sa.DateTime, nullable=False),
        sa.Column("results", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("backtest_id", name=op.f("pk_backtests")),
    )
    op.create_table(
        "banks",
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("bank_name", sa.Text, nullable=False),
        sa.Column("named_on", sa.Date),
        sa.Column("last_period", sa.Date),
        sa.Column("least_assets", sa.Double),
        sa.Column("most_assets", sa.Double),
        sa.PrimaryKeyConstraint("bank_id", name=op.f("pk_banks")),
    )
    op.create_table(
        "filing_blocks",
        sa.Column("period", sa.Date, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("period", name=op.f("pk_filing_blocks")),
    )
    op.create_table(
        "models",
        sa.Column("model_id", sa.Integer, nullable=False),
        sa.Column("preset", sa.Text, nullable=False),
        sa.Column("labels", sa.Text),
        sa.Column("trained_as_of", sa.Date),
        sa.Column("trained_at", sa.DateTime, nullable=False),
        sa.Column("last_load_id", sa.Integer, nullable=False),
        sa.Column("program_version", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("definition", sa.JSON, nullable=False),
        sa.Column("summary", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("model_id", name=op.f("pk_models")),
    )
    op.create_index(op.f("ix_models_fingerprint"), "models", ["fingerprint"])
    op.create_table(
        "outbox",
        sa.Column("message_id", sa.Integer, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("destination", sa.Text, nullable=False),
        sa.Column("after_event_id", sa.Integer, nullable=False),
        sa.Column("last_event_id", sa.Integer, nullable=False),
        sa.Column("after_run_id", sa.Integer, nullable=False),
        sa.Column("last_run_id", sa.Integer, nullable=False),
        sa.Column("queued_at", sa.DateTime, nullable=False),
        sa.Column("sent_at", sa.DateTime),
        sa.Column("problem", sa.Text),
        sa.PrimaryKeyConstraint("message_id", name=op.f("pk_outbox")),
    )
    op.create_table(
        "sources",
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("rank", sa.Integer, nullable=False),
        sa.Column("jurisdiction", sa.Text),
        sa.Column("stand_ins", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("source", name=op.f("pk_sources")),
    )
    op.create_table(
        "subscriptions",
        sa.Column("destination", sa.Text, nullable=False),
        sa.Column("last_event_id", sa.Integer, nullable=False),
        sa.Column("last_run_id", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("destination", name=op.f("pk_subscriptions")),
    )
    op.create_table(
        "users",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("password_hash", sa.Text, nullable=False),
        sa.Column("added_on", sa.Date, nullable=False),
        sa.CheckConstraint("role IN ('viewer', 'examiner', 'admin')", name=op.f("ck_users_role")),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_users")),
    )
    op.create_table(
        "alerts",
        sa.Column("alert_id", sa.Integer, nullable=False),
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("opened_on", sa.Date, nullable=False),
        sa.Column("bank_name", sa.Text),
        sa.Column("severity", sa.Text),
        sa.Column("status", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("period", sa.Date),
        sa.Column("assignee", sa.Text),
        sa.Column("snoozed_until", sa.Date),
        sa.Column("closed_on", sa.Date),
        sa.Column("closed_as", sa.Text),
        sa.Column("review_on", sa.Date),
        sa.Column("causes", sa.JSON),
        sa.Column("basis", sa.Text),
        sa.Column("sound_filings", sa.Integer),
        sa.CheckConstraint(
            "closed_as IN ('cleared', 'failure', 'merger', 'closure', 'stopped filing', 'new "
            "id', 'by hand')",
            name=op.f("ck_alerts_closed_as"),
        ),
        sa.CheckConstraint(
            "severity IN ('watch', 'high', 'critical')", name=op.f("ck_alerts_severity")
        ),
        sa.CheckConstraint(
            "status IN ('open', 'acknowledged', 'snoozed', 'closed')", name=op.f("ck_alerts_status")
        ),
        sa.ForeignKeyConstraint(["bank_id"], ["banks.bank_id"], name=op.f("fk_alerts_bank_id")),
        sa.PrimaryKeyConstraint("alert_id", name=op.f("pk_alerts")),
    )
    op.create_index(op.f("ix_alerts_bank_id"), "alerts", ["bank_id"])
    op.create_index(op.f("ix_alerts_kind"), "alerts", ["kind"])
    op.create_index(
        "one_open_alert_per_bank_and_kind",
        "alerts",
        ["bank_id", "kind"],
        unique=True,
        sqlite_where=sa.text("closed_on IS NULL"),
        postgresql_where=sa.text("closed_on IS NULL"),
    )
    op.create_table(
        "assessments",
        sa.Column("assessment_id", sa.Integer, nullable=False),
        sa.Column("as_of", sa.Date, nullable=False),
        sa.Column("period", sa.Date, nullable=False),
        sa.Column("months_per_filing", sa.Integer, nullable=False),
        sa.Column("jurisdiction", sa.Text),
        sa.Column("model_id", sa.Integer),
        sa.Column("no_model_because", sa.Text),
        sa.Column("last_load_id", sa.Integer, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("expires_on", sa.Date),
        sa.Column("banks", sa.Integer, nullable=False),
        sa.Column("banks_flagged", sa.Integer, nullable=False),
        sa.Column("banks_on_alert", sa.Integer, nullable=False),
        sa.Column("total_assets", sa.Double),
        sa.Column("assets_on_alert", sa.Double),
        sa.Column("indicators", sa.JSON, nullable=False),
        sa.Column("rules", sa.JSON, nullable=False),
        sa.Column("stopped_filing", sa.JSON, nullable=False),
        sa.Column("program_version", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["model_id"], ["models.model_id"], name=op.f("fk_assessments_model_id")
        ),
        sa.PrimaryKeyConstraint("assessment_id", name=op.f("pk_assessments")),
    )
    op.create_index(op.f("ix_assessments_as_of"), "assessments", ["as_of"])
    op.create_table(
        "filings",
        sa.Column("period", sa.Date, nullable=False),
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("load_id", sa.Integer, nullable=False),
        sa.Column("file_row", sa.Integer),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("available_on", sa.Date, nullable=False),
        sa.Column("bank_name", sa.Text),
        sa.Column("caveat", sa.Text),
        sa.Column("total_assets", sa.Double),
        sa.Column("total_liabilities", sa.Double),
        sa.Column("total_equity", sa.Double),
        sa.Column("minority_interest", sa.Double),
        sa.Column("intangible_assets", sa.Double),
        sa.Column("tier1_capital", sa.Double),
        sa.Column("cet1_capital", sa.Double),
        sa.Column("regulatory_capital", sa.Double),
        sa.Column("risk_weighted_assets", sa.Double),
        sa.Column("leverage_assets", sa.Double),
        sa.Column("gross_loans", sa.Double),
        sa.Column("nonperforming_loans", sa.Double),
        sa.Column("past_due_30_89", sa.Double),
        sa.Column("loan_loss_allowance", sa.Double),
        sa.Column("specific_provisions", sa.Double),
        sa.Column("foreclosed_real_estate", sa.Double),
        sa.Column("construction_loans", sa.Double),
        sa.Column("nonresidential_loans", sa.Double),
        sa.Column("multifamily_loans", sa.Double),
        sa.Column("commercial_loans", sa.Double),
        sa.Column("residential_loans", sa.Double),
        sa.Column("consumer_loans", sa.Double),
        sa.Column("total_deposits", sa.Double),
        sa.Column("demand_deposits", sa.Double),
        sa.Column("core_deposits", sa.Double),
        sa.Column("brokered_deposits", sa.Double),
        sa.Column("uninsured_deposits", sa.Double),
        sa.Column("borrowings", sa.Double),
        sa.Column("central_bank_funding", sa.Double),
        sa.Column("cash", sa.Double),
        sa.Column("due_from_banks", sa.Double),
        sa.Column("fed_funds_sold", sa.Double),
        sa.Column("securities", sa.Double),
        sa.Column("htm_cost", sa.Double),
        sa.Column("htm_fair_value", sa.Double),
        sa.Column("afs_cost", sa.Double),
        sa.Column("afs_fair_value", sa.Double),
        sa.Column("trading_assets", sa.Double),
        sa.Column("earning_assets", sa.Double),
        sa.Column("current_assets", sa.Double),
        sa.Column("current_liabilities", sa.Double),
        sa.Column("net_charge_offs", sa.Double),
        sa.Column("salaries", sa.Double),
        sa.Column("interest_income", sa.Double),
        sa.Column("interest_expense", sa.Double),
        sa.Column("loan_interest_income", sa.Double),
        sa.Column("deposit_interest_expense", sa.Double),
        sa.Column("noninterest_income", sa.Double),
        sa.Column("noninterest_expense", sa.Double),
        sa.Column("provisions", sa.Double),
        sa.Column("pretax_income", sa.Double),
        sa.Column("net_income", sa.Double),
        sa.Column("income_months", sa.Double),
        sa.Column("fiscal_year_end_month", sa.Double),
        sa.Column("other_figures", sa.JSON),
        sa.ForeignKeyConstraint(["bank_id"], ["banks.bank_id"], name=op.f("fk_filings_bank_id")),
        sa.PrimaryKeyConstraint("period", "bank_id", "version", name=op.f("pk_filings")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "loads",
        sa.Column("load_id", sa.Integer, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("loaded_at", sa.DateTime, nullable=False),
        sa.Column("loaded_on", sa.Date, nullable=False),
        sa.Column("source", sa.Text),
        sa.Column("file", sa.Text),
        sa.Column("archived_as", sa.Text),
        sa.Column("sha256", sa.Text),
        sa.Column("read_with", sa.Text),
        sa.Column("changed_anything", sa.Boolean, nullable=False),
        sa.CheckConstraint(
            "kind IN ('filings', 'events', 'register', 'refusal', 'decision')",
            name=op.f("ck_loads_kind"),
        ),
        sa.ForeignKeyConstraint(["source"], ["sources.source"], name=op.f("fk_loads_source")),
        sa.PrimaryKeyConstraint("load_id", name=op.f("pk_loads")),
    )
    op.create_index(op.f("ix_loads_sha256"), "loads", ["sha256"])
    op.create_table(
        "model_activations",
        sa.Column("activation_id", sa.Integer, nullable=False),
        sa.Column("model_id", sa.Integer, nullable=False),
        sa.Column("activated_at", sa.DateTime, nullable=False),
        sa.Column("actor", sa.Text),
        sa.Column("reason", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["model_id"], ["models.model_id"], name=op.f("fk_model_activations_model_id")
        ),
        sa.PrimaryKeyConstraint("activation_id", name=op.f("pk_model_activations")),
    )
    op.create_table(
        "tokens",
        sa.Column("token_id", sa.Integer, nullable=False),
        sa.Column("token_hash", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("label", sa.Text, nullable=False),
        sa.Column("issued_at", sa.DateTime, nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
        sa.ForeignKeyConstraint(["name"], ["users.name"], name=op.f("fk_tokens_name")),
        sa.PrimaryKeyConstraint("token_id", name=op.f("pk_tokens")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_tokens_token_hash")),
    )
    op.create_table(
        "alert_states",
        sa.Column("alert_id", sa.Integer, nullable=False),
        sa.Column("valid_from", sa.Date, nullable=False),
        sa.Column("valid_until", sa.Date, nullable=False),
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("opened_on", sa.Date, nullable=False),
        sa.Column("touched_on", sa.Date),
        sa.Column("bank_name", sa.Text),
        sa.Column("severity", sa.Text),
        sa.Column("status", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("period", sa.Date),
        sa.Column("assignee", sa.Text),
        sa.Column("snoozed_until", sa.Date),
        sa.Column("closed_on", sa.Date),
        sa.Column("closed_as", sa.Text),
        sa.Column("review_on", sa.Date),
        sa.CheckConstraint(
            "closed_as IN ('cleared', 'failure', 'merger', 'closure', 'stopped filing', 'new "
            "id', 'by hand')",
            name=op.f("ck_alert_states_closed_as"),
        ),
        sa.CheckConstraint(
            "severity IN ('watch', 'high', 'critical')", name=op.f("ck_alert_states_severity")
        ),
        sa.CheckConstraint(
            "status IN ('open', 'acknowledged', 'snoozed', 'closed')",
            name=op.f("ck_alert_states_status"),
        ),
        sa.ForeignKeyConstraint(
            ["alert_id"], ["alerts.alert_id"], name=op.f("fk_alert_states_alert_id")
        ),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["banks.bank_id"], name=op.f("fk_alert_states_bank_id")
        ),
        sa.PrimaryKeyConstraint("alert_id", "valid_from", name=op.f("pk_alert_states")),
    )
    op.create_index(
        "all_states", "alert_states", ["valid_until", "bank_id", "severity", "bank_name"]
    )
    op.create_index(
        "open_states",
        "alert_states",
        [
            "valid_until",
            "bank_id",
            "valid_from",
            "severity",
            "opened_on",
            "touched_on",
            "closed_on",
        ],
        sqlite_where=sa.text("closed_on IS NULL"),
        postgresql_where=sa.text("closed_on IS NULL"),
    )
    op.create_table(
        "aliases",
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("alias", sa.Text, nullable=False),
        sa.Column("load_id", sa.Integer, nullable=False),
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.CheckConstraint("kind IN ('id', 'scheme_id', 'name')", name=op.f("ck_aliases_kind")),
        sa.ForeignKeyConstraint(["load_id"], ["loads.load_id"], name=op.f("fk_aliases_load_id")),
        sa.PrimaryKeyConstraint("kind", "alias", "load_id", name=op.f("pk_aliases")),
    )
    op.create_table(
        "challenger_scores",
        sa.Column("assessment_id", sa.Integer, nullable=False),
        sa.Column("model_id", sa.Integer, nullable=False),
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("flagged", sa.Boolean, nullable=False),
        sa.Column("score", sa.Double),
        sa.Column("probability", sa.Double),
        sa.ForeignKeyConstraint(
            ["assessment_id"],
            ["assessments.assessment_id"],
            name=op.f("fk_challenger_scores_assessment_id"),
        ),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["banks.bank_id"], name=op.f("fk_challenger_scores_bank_id")
        ),
        sa.ForeignKeyConstraint(
            ["model_id"], ["models.model_id"], name=op.f("fk_challenger_scores_model_id")
        ),
        sa.PrimaryKeyConstraint(
            "assessment_id", "model_id", "bank_id", name=op.f("pk_challenger_scores")
        ),
    )
    op.create_table(
        "events",
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("date", sa.Date, nullable=False),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("load_id", sa.Integer, nullable=False),
        sa.CheckConstraint(
            "event IN ('failure', 'distress', 'merger', 'closure')", name=op.f("ck_events_event")
        ),
        sa.ForeignKeyConstraint(["load_id"], ["loads.load_id"], name=op.f("fk_events_load_id")),
        sa.PrimaryKeyConstraint("bank_id", "date", "event", name=op.f("pk_events")),
    )
    op.create_table(
        "later_supplies",
        sa.Column("period", sa.Date, nullable=False),
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("load_id", sa.Integer, nullable=False),
        sa.Column("bank_name", sa.Text),
        sa.Column("caveat", sa.Text),
        sa.Column("figures", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["banks.bank_id"], name=op.f("fk_later_supplies_bank_id")
        ),
        sa.ForeignKeyConstraint(
            ["load_id"], ["loads.load_id"], name=op.f("fk_later_supplies_load_id")
        ),
        sa.PrimaryKeyConstraint("period", "bank_id", "load_id", name=op.f("pk_later_supplies")),
    )
    op.create_table(
        "load_periods",
        sa.Column("period", sa.Date, nullable=False),
        sa.Column("load_id", sa.Integer, nullable=False),
        sa.Column("available_on", sa.Date, nullable=False),
        sa.ForeignKeyConstraint(
            ["load_id"], ["loads.load_id"], name=op.f("fk_load_periods_load_id")
        ),
        sa.PrimaryKeyConstraint("period", "load_id", name=op.f("pk_load_periods")),
    )
    op.create_table(
        "peer_bands",
        sa.Column("assessment_id", sa.Integer, nullable=False),
        sa.Column("peer_group", sa.Text, nullable=False),
        sa.Column("banks", sa.Integer, nullable=False),
        sa.Column("quartiles", sa.JSON, nullable=False),
        sa.ForeignKeyConstraint(
            ["assessment_id"],
            ["assessments.assessment_id"],
            name=op.f("fk_peer_bands_assessment_id"),
        ),
        sa.PrimaryKeyConstraint("assessment_id", "peer_group", name=op.f("pk_peer_bands")),
    )
    op.create_table(
        "register",
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("valid_from", sa.Date, nullable=False),
        sa.Column("load_id", sa.Integer, nullable=False),
        sa.Column("bank_name", sa.Text),
        sa.Column("examiner", sa.Text),
        sa.Column("region", sa.Text),
        sa.Column("peer_group", sa.Text),
        sa.Column("systemic", sa.Boolean),
        sa.Column("rating", sa.Integer),
        sa.ForeignKeyConstraint(["bank_id"], ["banks.bank_id"], name=op.f("fk_register_bank_id")),
        sa.ForeignKeyConstraint(["load_id"], ["loads.load_id"], name=op.f("fk_register_load_id")),
        sa.PrimaryKeyConstraint("bank_id", "valid_from", "load_id", name=op.f("pk_register")),
    )
    op.create_table(
        "restatements",
        sa.Column("period", sa.Date, nullable=False),
        sa.Column("bank_id", sa.Text, nullable=False),
        sa.Column("load_id", sa.Integer, nullable=False),
        sa.Column("old_net_income", sa.Double, nullable=False),
        sa.Column("new_net_income", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(
            ["bank_id"], ["banks.bank_id"], name=op.f("fk_restatements_bank_id")
        ),
        sa.ForeignKeyConstraint(
            ["load_id"], ["loads.load_id"], name=op.f("fk_restatements_load_id")
        ),
        sa.PrimaryKeyConstraint("period", "bank_id", "load_id", name=op.f("pk_restatements")),
    )
    op.create_table(
        "runs",
        sa.Column("run_id", sa.Integer, nullable=False),
        sa.Column("as_of", sa.Date, nullable=False),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("finished_at", sa.DateTime),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("assessment_id", sa.Integer),
        sa.Column("summary", sa.Text),
        sa.Column("warnings", sa.JSON),
        sa.Column("error", sa.Text),
        sa.CheckConstraint(
            "status IN ('running', 'done', 'failed', 'interrupted')", name=op.f("ck_runs_status")
        ),
        sa.ForeignKeyConstraint(
            ["assessment_id"], ["assessments.assessment_id"], name=op.f("fk_runs_assessment_id")
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_runs")),
    )
    op.create_table(
        "scores",
        sa.Column("assessment_id", sa.Integer, nullable=False),
        sa.Column("bank_id", sa.Text, nullable=False),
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
        sa.Column("rank", sa.Integer),
        sa.Column("unscorable", sa.Text),
        sa.Column("inputs", sa.JSON, nullable=False),
        sa.Column("percentiles", sa.JSON, nullable=False),
        sa.Column("components", sa.JSON, nullable=False),
        sa.Column("components_year_ago", sa.JSON, nullable=False),
        sa.Column("reasons", sa.JSON, nullable=False),
        sa.Column("changes", sa.JSON, nullable=False),
        sa.Column("caveats", sa.JSON, nullable=False),
        sa.Column("explanation", sa.JSON),
        sa.Column("rules", sa.JSON, nullable=False),
        sa.CheckConstraint("probability BETWEEN 0 AND 1", name=op.f("ck_scores_probability")),
        sa.ForeignKeyConstraint(
            ["assessment_id"], ["assessments.assessment_id"], name=op.f("fk_scores_assessment_id")
        ),
        sa.ForeignKeyConstraint(["bank_id"], ["banks.bank_id"], name=op.f("fk_scores_bank_id")),
        sa.PrimaryKeyConstraint("assessment_id", "bank_id", name=op.f("pk_scores")),
    )
    op.create_index(op.f("ix_scores_assessment_id_rank"), "scores", ["assessment_id", "rank"])
    op.create_index(
        op.f("ix_scores_period_bank_id_assessment_id"),
        "scores",
        ["period", "bank_id", "assessment_id"],
    )
    op.create_index(
        "scores_in_brief",
        "scores",
        ["assessment_id", "bank_id", "rank", "score", "probability", "examiner", "region"],
    )
    op.create_table(
        "set_aside",
        sa.Column("set_aside_id", sa.Integer, nullable=False),
        sa.Column("load_id", sa.Integer, nullable=False),
        sa.Column("file_load_id", sa.Integer, nullable=False),
        sa.Column("file_row", sa.Integer),
        sa.Column("file_column", sa.Text),
        sa.Column("bank_id", sa.Text),
        sa.Column("bank_name", sa.Text),
        sa.Column("unmapped_id", sa.Text),
        sa.Column("period", sa.Date),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sa.Column("figures", sa.JSON),
        sa.Column("available_on", sa.Date, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("closed_load_id", sa.Integer),
        sa.Column("closed_from", sa.Date),
        sa.Column("closed_by", sa.Text),
        sa.Column("reason", sa.Text),
        sa.CheckConstraint(
            "status IN ('open', 'accepted', 'dismissed', 'superseded', 'released')",
            name=op.f("ck_set_aside_status"),
        ),
        sa.ForeignKeyConstraint(["bank_id"], ["banks.bank_id"], name=op.f("fk_set_aside_bank_id")),
        sa.ForeignKeyConstraint(
            ["closed_load_id"], ["loads.load_id"], name=op.f("fk_set_aside_closed_load_id")
        ),
        sa.ForeignKeyConstraint(
            ["file_load_id"], ["loads.load_id"], name=op.f("fk_set_aside_file_load_id")
        ),
        sa.ForeignKeyConstraint(["load_id"], ["loads.load_id"], name=op.f("fk_set_aside_load_id")),
        sa.PrimaryKeyConstraint("set_aside_id", name=op.f("pk_set_aside")),
    )
    op.create_index(op.f("ix_set_aside_file_load_id"), "set_aside", ["file_load_id"])
    op.create_index(op.f("ix_set_aside_status"), "set_aside", ["status"])
    op.create_table(
        "alert_events",
        sa.Column("event_id", sa.Integer, nullable=False),
        sa.Column("alert_id", sa.Integer, nullable=False),
        sa.Column("happened_on", sa.Date, nullable=False),
        sa.Column("recorded_at", sa.DateTime, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("run_id", sa.Integer),
        sa.Column("actor", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("bank_name", sa.Text),
        sa.Column("severity", sa.Text),
        sa.Column("status", sa.Text),
        sa.Column("reason", sa.Text),
        sa.Column("period", sa.Date),
        sa.Column("assignee", sa.Text),
        sa.Column("snoozed_until", sa.Date),
        sa.Column("closed_on", sa.Date),
        sa.Column("closed_as", sa.Text),
        sa.Column("review_on", sa.Date),
        sa.Column("causes", sa.JSON),
        sa.Column("basis", sa.Text),
        sa.Column("sound_filings", sa.Integer),
        sa.CheckConstraint(
            "action IN ('opened', 'continued', 'escalated', 'eased', 'improving', 'woken', "
            "'acknowledged', 'assigned', 'noted', 'snoozed', 'closed')",
            name=op.f("ck_alert_events_action"),
        ),
        sa.CheckConstraint(
            "closed_as IN ('cleared', 'failure', 'merger', 'closure', 'stopped filing', 'new "
            "id', 'by hand')",
            name=op.f("ck_alert_events_closed_as"),
        ),
        sa.CheckConstraint(
            "severity IN ('watch', 'high', 'critical')", name=op.f("ck_alert_events_severity")
        ),
        sa.CheckConstraint(
            "status IN ('open', 'acknowledged', 'snoozed', 'closed')",
            name=op.f("ck_alert_events_status"),
        ),
        sa.CheckConstraint(
            "(run_id IS NULL) <> (actor IS NULL)", name=op.f("ck_alert_events_run_or_person")
        ),
        sa.ForeignKeyConstraint(
            ["alert_id"], ["alerts.alert_id"], name=op.f("fk_alert_events_alert_id")
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"], name=op.f("fk_alert_events_run_id")),
        sa.PrimaryKeyConstraint("event_id", name=op.f("pk_alert_events")),
    )
    op.create_index(op.f("ix_alert_events_alert_id"), "alert_events", ["alert_id"])
    op.create_index(op.f("ix_alert_events_happened_on"), "alert_events", ["happened_on"])
    op.create_index(op.f("ix_alert_events_run_id"), "alert_events", ["run_id"])
    op.create_table(
        "reports",
        sa.Column("report_id", sa.Integer, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("series", sa.Text, nullable=False),
        sa.Column("edition", sa.Integer, nullable=False),
        sa.Column("bank_id", sa.Text),
        sa.Column("bank_name", sa.Text),
        sa.Column("period", sa.Date),
        sa.Column("as_of", sa.Date, nullable=False),
        sa.Column("basis", sa.Text),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, nullable=False),
        sa.Column("issued_at", sa.DateTime, nullable=False),
        sa.Column("run_id", sa.Integer),
        sa.CheckConstraint(
            "kind IN ('bank', 'monthly', 'workbook', 'model')", name=op.f("ck_reports_kind")
        ),
        sa.ForeignKeyConstraint(["bank_id"], ["banks.bank_id"], name=op.f("fk_reports_bank_id")),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"], name=op.f("fk_reports_run_id")),
        sa.PrimaryKeyConstraint("report_id", name=op.f("pk_reports")),
        sa.UniqueConstraint("path", name=op.f("uq_reports_path")),
        sa.UniqueConstraint("series", "edition", name=op.f("uq_reports_series_edition")),
    )
    op.create_index(op.f("ix_reports_bank_id"), "reports", ["bank_id"])
    op.create_index(op.f("ix_reports_sha256"), "reports", ["sha256"])
