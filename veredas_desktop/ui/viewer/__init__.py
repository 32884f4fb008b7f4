"""Showing a stored page, with a place on it highlighted."""
