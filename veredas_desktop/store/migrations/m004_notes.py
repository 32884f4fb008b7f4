"""Long-term memory. Proposals have a table of their own, so that no query for notes can return one."""

STATEMENTS = (
    """CREATE TABLE notes (
        id TEXT PRIMARY KEY,
        text TEXT NOT NULL,
        by TEXT NOT NULL,
        source TEXT NOT NULL,
        site TEXT,
        date TEXT NOT NULL,
        expires TEXT NOT NULL,
        doc TEXT,
        proposed_by TEXT,
        superseded_by TEXT
    )""",
    """CREATE TABLE note_proposals (
        id TEXT PRIMARY KEY,
        text TEXT NOT NULL,
        source TEXT NOT NULL,
        site TEXT,
        date TEXT NOT NULL,
        doc TEXT,
        model TEXT NOT NULL,
        run TEXT NOT NULL
    )""",
)
