"""What every mode shares: the record of steps, coverage, and the spending ledger."""
