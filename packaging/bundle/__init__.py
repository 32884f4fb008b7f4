"""Builds the desktop bundle, and the kit that carries it to a computer with no internet."""
