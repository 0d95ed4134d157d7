"""The types and the vocabulary that all layers share."""
