"""The schema, one module per subject. Importing this package declares every table."""

from ews.store.tables import access, alerts, filings, models, outbox, reports, runs
from ews.store.tables.base import metadata

__all__ = ["access", "alerts", "filings", "metadata", "models", "outbox", "reports", "runs"]
