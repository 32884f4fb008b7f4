"""The workspace's SQLite file and its copies of the originals. No other package knows the schema."""
