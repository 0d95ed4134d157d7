"""Profiles: how each layout of file is declared, and where the declarations are found."""
