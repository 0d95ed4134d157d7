"""From a sector's history to a model. Scoring needs nothing from here."""
