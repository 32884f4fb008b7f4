"""Finds out which parts are installed and answer, and what to do about the others."""
