"""Documents, pages, blobs and the journal."""

STATEMENTS = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE extractions (
        id TEXT PRIMARY KEY,
        sha256 TEXT NOT NULL,
        reader INTEGER NOT NULL,
        provisional INTEGER NOT NULL,
        format TEXT NOT NULL,
        status TEXT NOT NULL,
        reason TEXT,
        origin TEXT,
        pages INTEGER NOT NULL,
        unread_pages TEXT NOT NULL,
        chars INTEGER NOT NULL,
        page_sizes BLOB NOT NULL
    )""",
    # Which of a file's extractions is in use. The others stay for the runs that cite them.
    """CREATE TABLE files (
        sha256 TEXT PRIMARY KEY,
        extraction TEXT NOT NULL REFERENCES extractions,
        display_copy TEXT
    )""",
    """CREATE TABLE members (
        extraction TEXT NOT NULL REFERENCES extractions,
        name TEXT NOT NULL,
        sha256 TEXT NOT NULL,
        size INTEGER NOT NULL,
        failure TEXT REFERENCES extractions
    )""",
    "CREATE INDEX members_by_extraction ON members (extraction)",
    # The packed columns come last, so that a scan of the text never loads them.
    """CREATE TABLE pages (
        id INTEGER PRIMARY KEY,
        extraction TEXT NOT NULL REFERENCES extractions,
        number INTEGER NOT NULL,
        origin TEXT NOT NULL,
        unread INTEGER NOT NULL,
        warnings TEXT NOT NULL,
        tables TEXT NOT NULL,
        width REAL NOT NULL,
        height REAL NOT NULL,
        turn INTEGER NOT NULL,
        name TEXT NOT NULL,
        text TEXT NOT NULL,
        words BLOB NOT NULL,
        cells BLOB NOT NULL,
        UNIQUE (extraction, number)
    )""",
    # The words arrive already folded and split, so the tokenizer only has to find the spaces.
    "CREATE VIRTUAL TABLE page_index USING fts5 (body, unhyphenated, seam, content='', tokenize='ascii')",
    """CREATE TABLE documents (
        id TEXT PRIMARY KEY,
        path TEXT NOT NULL UNIQUE,
        source TEXT NOT NULL,
        stamp TEXT NOT NULL,
        sha256 TEXT NOT NULL,
        extraction TEXT NOT NULL REFERENCES extractions,
        site TEXT,
        type TEXT NOT NULL,
        date TEXT
    )""",
    "CREATE INDEX documents_by_source ON documents (source)",
    "CREATE INDEX documents_by_extraction ON documents (extraction)",
    """CREATE TABLE corrections (
        path TEXT NOT NULL,
        field TEXT NOT NULL,
        value TEXT,
        PRIMARY KEY (path, field)
    )""",
    """CREATE TABLE transcriptions (
        sha256 TEXT NOT NULL,
        page INTEGER NOT NULL,
        author TEXT NOT NULL,
        at TEXT NOT NULL,
        text TEXT NOT NULL
    )""",
    "CREATE INDEX transcriptions_by_file ON transcriptions (sha256)",
    "CREATE TABLE blobs (hash TEXT PRIMARY KEY, deflated BLOB NOT NULL)",
    # With the columns in another order than the key's, SQLite 3.40 reports a sound table as damaged.
    """CREATE TABLE blob_sources (
        document TEXT NOT NULL,
        blob TEXT NOT NULL REFERENCES blobs,
        PRIMARY KEY (document, blob)
    ) WITHOUT ROWID""",
    """CREATE TABLE journal (
        id INTEGER PRIMARY KEY,
        chain TEXT NOT NULL,
        position INTEGER NOT NULL,
        kind TEXT NOT NULL,
        at TEXT NOT NULL,
        payload TEXT NOT NULL,
        previous TEXT NOT NULL,
        hash TEXT NOT NULL,
        UNIQUE (chain, position)
    )""",
    "CREATE INDEX journal_by_kind ON journal (kind)",
    """CREATE TRIGGER journal_is_never_changed BEFORE UPDATE ON journal
        BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END""",
    """CREATE TRIGGER journal_is_never_shortened BEFORE DELETE ON journal
        BEGIN SELECT RAISE(ABORT, 'the journal is append-only'); END""",
)
