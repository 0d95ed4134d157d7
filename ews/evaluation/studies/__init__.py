"""Published methods run on any labelled table. A case with the outcome is called unsound here."""
