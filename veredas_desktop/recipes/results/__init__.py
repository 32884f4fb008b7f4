"""The recipes on laboratory results: against their limits, and against the agency's notices."""
