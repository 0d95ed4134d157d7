"""Reports that were issued."""
