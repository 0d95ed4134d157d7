"""The schema, one module per subject. Importing this package declares every table."""

from ews.store.tables import alerts, filings, models, people, runs
from ews.store.tables.base import metadata

__all__ = ["alerts", "filings", "metadata", "models", "people", "runs"]
