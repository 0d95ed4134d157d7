"""The models that tell sound banks from unsound ones."""
