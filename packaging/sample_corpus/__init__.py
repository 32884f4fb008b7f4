"""Writes the fictional sample corpus and its answer key from one set of data."""
