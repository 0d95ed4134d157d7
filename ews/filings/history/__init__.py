"""Rules that span many files: versions, jumps, exits, the register and the fiscal year."""
