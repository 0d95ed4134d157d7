"""Files in, canonical items and events out."""
