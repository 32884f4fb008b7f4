"""What people do with a run's findings: decide, correct, add, sample and compare."""
