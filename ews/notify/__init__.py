"""The digest of what is new, and the ways in which it leaves the machine."""
