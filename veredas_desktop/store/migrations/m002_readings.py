"""What a model has read before."""

STATEMENTS = (
    """CREATE TABLE readings (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL,
        page INTEGER NOT NULL,
        start INTEGER NOT NULL,
        stop INTEGER NOT NULL,
        covers INTEGER NOT NULL,
        run TEXT NOT NULL,
        step INTEGER NOT NULL,
        records TEXT NOT NULL
    )""",
    "CREATE INDEX readings_by_key ON readings (key)",
)
