"""The fixed pipeline: scope, filter, split, read, reduce."""
