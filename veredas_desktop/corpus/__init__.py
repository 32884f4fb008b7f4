"""Files into pages of lines, their metadata, and search."""
