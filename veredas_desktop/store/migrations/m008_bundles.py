"""Where a page stands in a bundle, and the splits that people made by hand."""

STATEMENTS = (
    """CREATE TABLE bundle_marks (
        page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
        mark TEXT NOT NULL
    )""",
    "CREATE TABLE bundle_splits (sha256 TEXT PRIMARY KEY, first_pages TEXT NOT NULL)",
)
