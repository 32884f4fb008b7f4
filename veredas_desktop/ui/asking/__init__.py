"""Putting a question, and seeing its cost before it runs."""
