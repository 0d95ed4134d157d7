"""A simulated banking sector, for the demo and for tests. No real bank is behind any figure."""
