"""What it takes to work on a PostgreSQL server that someone else has set up."""

from typing import Final

CONNECT_OPTIONS: Final = {
    "connect_timeout": 10,
    "client_encoding": "utf8",
    # A pooler may give the next transaction a server process that has prepared nothing.
    "prepare_threshold": None,
}

# Ours wait while files are read and models are fitted. Older servers lack the second limit.
LIFT_TIME_LIMITS: Final = (
    "SET LOCAL idle_in_transaction_session_timeout = 0;"
    " SELECT set_config('transaction_timeout', '0', true)"
    " WHERE current_setting('transaction_timeout', true) IS NOT NULL"
)

RIGHTS_ADVICE: Final = (
    "The role that ews connects as must own its tables, and be allowed to create tables,"
    " temporary ones too. The simplest is to make it the database's owner before `ews init`."
)
ENCODING_ADVICE: Final = "Make one with `createdb --encoding UTF8 --template template0`."

# By SQLSTATE, the refusals that come from how the server is set up.
ADVICE: Final = {
    "08P01": "Behind PgBouncer, pool by session or transaction, with 3 connections or more.",
    "22P05": f"Restore a backup into a UTF-8 database. {ENCODING_ADVICE}",
    "25006": "Connect to the primary server, not a standby, as a role that may write.",
    "2BP01": "Drop your own views on its tables, and make them again afterwards.",
    "42501": RIGHTS_ADVICE,
}
