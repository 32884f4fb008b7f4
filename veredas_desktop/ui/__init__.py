"""The window. It shows and asks; no rule lives here."""
