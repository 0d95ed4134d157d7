"""From stored versions to the sector as it was known on a day."""
