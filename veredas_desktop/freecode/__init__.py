"""Free-code mode: a model that writes its own program, run in a sandbox."""
