"""Pictures of what a citation points at, with the cited words highlighted."""
