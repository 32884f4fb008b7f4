"""Word-processor files, as a paragraph or a table row per line."""
