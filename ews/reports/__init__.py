"""What each report, page and message says."""
