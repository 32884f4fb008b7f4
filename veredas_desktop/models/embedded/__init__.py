"""The model that needs no configuration: fetching it, converting it and serving it."""
