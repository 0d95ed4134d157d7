"""Findings in, episodes and their events out."""
