"""What people do with a run: decide, sign and verify."""
