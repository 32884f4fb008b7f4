"""A run: its findings, their evidence, its trajectory and its sign-off."""
