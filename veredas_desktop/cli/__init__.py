"""The command line. It shows and asks; no rule lives here."""
