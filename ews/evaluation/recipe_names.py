"""The recipes' names, apart from the studies so that listing them imports none."""

NAMES = ("soundness", "audit-opinion", "irregularities", "credit-scoring", "trees")
