"""Dated supervisory thresholds."""
