"""The whole judgement of a sector."""
