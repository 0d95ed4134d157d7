"""From a recognised table to good rows and explained failures."""
