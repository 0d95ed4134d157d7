"""Tables and queries: the only place that talks to the database."""
