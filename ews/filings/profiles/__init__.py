"""Profiles: how each layout of file is declared, found and matched to a file."""
