"""What stands across runs: a view over kept records, supplied facts and decisions, as of any date."""
