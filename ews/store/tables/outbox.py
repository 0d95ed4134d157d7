"""Notifications waiting to be sent."""
