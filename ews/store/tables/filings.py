"""Banks, the files that were taken in, and what they held."""

import sqlalchemy as sa

from ews.domain.filing_kinds import SOLO_MAIN
from ews.domain.vocabulary import SetAsideStatus
from ews.store.tables.base import Json, Moment, metadata, one_of

# These figures have a column. Any other, a new item included, goes into `other_figures`.
FIGURE_COLUMNS = (
    "total_assets", "total_liabilities", "total_equity", "minority_interest", "intangible_assets",
    "tier1_capital", "cet1_capital", "regulatory_capital", "risk_weighted_assets",
    "leverage_assets", "gross_loans", "nonperforming_loans", "past_due_30_89",
    "loan_loss_allowance", "specific_provisions", "foreclosed_real_estate", "construction_loans",
    "nonresidential_loans", "multifamily_loans", "commercial_loans", "residential_loans",
    "consumer_loans", "total_deposits", "demand_deposits", "core_deposits", "brokered_deposits",
    "uninsured_deposits", "borrowings", "central_bank_funding", "cash", "due_from_banks",
    "fed_funds_sold", "securities", "htm_cost", "htm_fair_value", "afs_cost", "afs_fair_value",
    "trading_assets", "earning_assets", "current_assets", "current_liabilities", "net_charge_offs",
    "salaries", "interest_income", "interest_expense", "loan_interest_income",
    "deposit_interest_expense", "noninterest_income", "noninterest_expense", "provisions",
    "pretax_income", "net_income", "income_months", "fiscal_year_end_month",
)  # fmt: skip


def _kind(*, is_key: bool = True) -> list[sa.Column[str]]:
    """The columns of a FilingKind."""
    return [
        sa.Column(name, sa.Text, primary_key=is_key, nullable=False, server_default=usual)
        for name, usual in SOLO_MAIN._asdict().items()
    ]


banks = sa.Table(
    "banks",
    metadata,
    sa.Column("bank_id", sa.Text, primary_key=True),
    # The latest name and its date. A bank that nobody has named goes by its id.
    sa.Column("bank_name", sa.Text, nullable=False),
    sa.Column("named_on", sa.Date),
    # Bounds over its main returns, so that most banks need no search for jumps or late filings.
    # One that has filed only other returns has the first day as its last period.
    sa.Column("last_period", sa.Date),
    sa.Column("least_assets", sa.Double),
    sa.Column("most_assets", sa.Double),
)

# Every name under which a bank has filed or been registered, so that a former one finds it.
known_names = sa.Table(
    "known_names",
    metadata,
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), primary_key=True),
    sa.Column("bank_name", sa.Text, primary_key=True),
    sqlite_with_rowid=False,
)

sources = sa.Table(
    "sources",
    metadata,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("rank", sa.Integer, nullable=False),
    sa.Column("jurisdiction", sa.Text),
    sa.Column("stand_ins", Json, nullable=False),
)

# One row for each file that was taken in or refused, and for each decision on what was set aside.
loads = sa.Table(
    "loads",
    metadata,
    sa.Column("load_id", sa.Integer, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("loaded_at", Moment, nullable=False),
    # The same moment as a day in the workspace's time zone.
    sa.Column("loaded_on", sa.Date, nullable=False),
    sa.Column("source", sa.ForeignKey("sources.source")),
    sa.Column("file", sa.Text),
    # Where the file is kept, relative to the workspace.
    sa.Column("archived_as", sa.Text),
    sa.Column("sha256", sa.Text, index=True),
    # A digest of the settings and profiles with which it was read.
    sa.Column("read_with", sa.Text),
    sa.Column("changed_anything", sa.Boolean, nullable=False),
    # The figures that its file had a column for, filled or not.
    sa.Column("figure_columns", Json),
    # When the file was last saved, which tells the newer of two files.
    sa.Column("modified_at", Moment),
    # Where it reads a file again, or stores some of its rows later: that file's first load.
    sa.Column("first_load_id", sa.Integer),
    # The user who uploaded the file, if one did.
    sa.Column("sent_by", sa.Text),
    one_of("kind", ["filings", "events", "register", "refusal", "decision"]),
)

# The loads that a person took out of use.
withdrawals = sa.Table(
    "withdrawals",
    metadata,
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), primary_key=True),
    sa.Column("decision_load_id", sa.ForeignKey("loads.load_id"), nullable=False),
    sa.Column("withdrawn_by", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
)

# All that was stored of a filing before this load is void. What still counts was stored anew.
voided_filings = sa.Table(
    "voided_filings",
    metadata,
    sa.Column("period", sa.Date, primary_key=True),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), primary_key=True),
    *_kind(),
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), primary_key=True),
)

# A second index would be rewritten by every file. Reach one bank through `period IN (...)`.
filings = sa.Table(
    "filings",
    metadata,
    sa.Column("period", sa.Date, primary_key=True),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), primary_key=True),
    *_kind(),
    sa.Column("version", sa.Integer, primary_key=True),
    # The foreign key is on load_periods, where it is checked once and not for every row.
    sa.Column("load_id", sa.Integer, nullable=False),
    sa.Column("file_row", sa.Integer),
    # The highest-ranked source that had a part in this version.
    sa.Column("source", sa.Text, nullable=False),
    # When this version's first values became known. Changed ones count from the day of the load.
    sa.Column("available_on", sa.Date, nullable=False),
    sa.Column("bank_name", sa.Text),
    sa.Column("caveat", sa.Text),
    *(sa.Column(item, sa.Double) for item in FIGURE_COLUMNS),
    sa.Column("other_figures", Json),
    sqlite_with_rowid=False,
)

# A period's versions again, as columns (Arrow IPC), which load ten times faster than rows.
filing_blocks = sa.Table(
    "filing_blocks",
    metadata,
    sa.Column("period", sa.Date, primary_key=True),
    *_kind(),
    sa.Column("content", sa.LargeBinary, nullable=False),
)

# The periods to which each load added versions.
load_periods = sa.Table(
    "load_periods",
    metadata,
    sa.Column("period", sa.Date, primary_key=True),
    *_kind(),
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), primary_key=True),
    sa.Column("available_on", sa.Date, nullable=False),
)

# What each file said about a filing that was already stored. Version 1 is what the first said.
later_supplies = sa.Table(
    "later_supplies",
    metadata,
    sa.Column("period", sa.Date, primary_key=True),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), primary_key=True),
    *_kind(),
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), primary_key=True),
    sa.Column("bank_name", sa.Text),
    sa.Column("caveat", sa.Text),
    sa.Column("figures", Json, nullable=False),
)

# The banks for which a file only repeated the first version. It counts if that is withdrawn.
repeats = sa.Table(
    "repeats",
    metadata,
    sa.Column("period", sa.Date, primary_key=True),
    *_kind(),
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), primary_key=True),
    sa.Column("bank_ids", Json, nullable=False),
)

restatements = sa.Table(
    "restatements",
    metadata,
    sa.Column("period", sa.Date, primary_key=True),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), primary_key=True),
    *_kind(),
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), primary_key=True),
    sa.Column("old_net_income", sa.Double, nullable=False),
    sa.Column("new_net_income", sa.Double, nullable=False),
)

# An event is available on its date. It may concern a bank that has never filed.
events = sa.Table(
    "events",
    metadata,
    sa.Column("bank_id", sa.Text, primary_key=True),
    sa.Column("date", sa.Date, primary_key=True),
    sa.Column("event", sa.Text, primary_key=True),
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), primary_key=True),
    one_of("event", ["failure", "distress", "merger", "closure"]),
)

register = sa.Table(
    "register",
    metadata,
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id"), primary_key=True),
    sa.Column("valid_from", sa.Date, primary_key=True),
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), primary_key=True),
    sa.Column("bank_name", sa.Text),
    sa.Column("examiner", sa.Text),
    sa.Column("region", sa.Text),
    sa.Column("peer_group", sa.Text),
    sa.Column("systemic", sa.Boolean),
    sa.Column("rating", sa.Integer),
    sa.Column("type", sa.Text),
    sa.Column("group", sa.Text),
)

# Other ids ("rssd:37", "B-17") and names of a bank. The latest load of an alias counts.
aliases = sa.Table(
    "aliases",
    metadata,
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("alias", sa.Text, primary_key=True),
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), primary_key=True),
    sa.Column("bank_id", sa.Text, nullable=False),
    one_of("kind", ["id", "scheme_id", "name"]),
)

# Rows and whole files that are not in use, and what became of them.
set_aside = sa.Table(
    "set_aside",
    metadata,
    sa.Column("set_aside_id", sa.Integer, primary_key=True),
    sa.Column("load_id", sa.ForeignKey("loads.load_id"), nullable=False),
    # The load that brought the row. It is earlier where a jump only showed later.
    sa.Column("file_load_id", sa.ForeignKey("loads.load_id"), nullable=False, index=True),
    sa.Column("file_row", sa.Integer),
    sa.Column("file_column", sa.Text),
    sa.Column("bank_id", sa.ForeignKey("banks.bank_id")),
    sa.Column("bank_name", sa.Text),
    # The "scheme:id" of a row that waits for its mapping.
    sa.Column("unmapped_id", sa.Text),
    sa.Column("period", sa.Date),
    sa.Column("cause", sa.Text, nullable=False),
    sa.Column("message", sa.Text, nullable=False),
    sa.Column("figures", Json),
    sa.Column("available_on", sa.Date, nullable=False),
    sa.Column("status", sa.Text, nullable=False, index=True),
    sa.Column("closed_load_id", sa.ForeignKey("loads.load_id")),
    # As of earlier days the row counts as still set aside.
    sa.Column("closed_from", sa.Date),
    sa.Column("closed_by", sa.Text),
    sa.Column("reason", sa.Text),
    *_kind(is_key=False),
    # See store/wording.py.
    sa.Column("wording", Json),
    one_of("status", SetAsideStatus),
)
