"""From a typed question to a request, and from a run's findings to its answer. No model is called here."""
