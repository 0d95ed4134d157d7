"""The middle of a night: judging the sector, and recording the result."""
