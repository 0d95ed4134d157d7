"""Published methods run on any labelled table. A case with the outcome is called unsound here."""

# Here, so that listing the recipes imports none of them.
NAMES = ("soundness", "audit-opinion", "irregularities", "credit-scoring", "trees")
