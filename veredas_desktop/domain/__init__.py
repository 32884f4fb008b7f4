"""Frozen types, errors and settings, with no behaviour that needs another package."""
