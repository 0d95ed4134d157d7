"""Items in, indicators and peer comparisons out."""
