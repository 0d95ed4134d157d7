"""Plumbing that knows nothing of banks."""
