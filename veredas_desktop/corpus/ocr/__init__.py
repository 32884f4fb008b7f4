"""Pictures of pages into words with boxes."""
