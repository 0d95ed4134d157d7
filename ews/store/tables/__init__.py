"""The schema, one module per subject. Importing this package declares every table."""

from ews.store.tables import alerts, assignments, filings, measures, models, people, runs
from ews.store.tables.base import metadata

__all__ = ["alerts", "assignments", "filings", "measures", "metadata", "models", "people", "runs"]
