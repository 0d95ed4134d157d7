"""What users ask for. Each operation owns its transactions."""
