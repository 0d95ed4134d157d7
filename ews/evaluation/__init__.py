"""Labels, backtests, metrics, drift and studies."""
