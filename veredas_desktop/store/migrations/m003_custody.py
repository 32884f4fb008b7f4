"""What erasure and dossiers need."""

STATEMENTS = (
    # Every file that a path has ever held, so that an erasure reaches its older versions.
    """CREATE TABLE holdings (
        doc TEXT NOT NULL,
        sha256 TEXT NOT NULL,
        path TEXT NOT NULL,
        site TEXT,
        PRIMARY KEY (doc, sha256)
    ) WITHOUT ROWID""",
    "INSERT INTO holdings SELECT id, sha256, path, site FROM documents",
    "CREATE TABLE remnants (hash TEXT PRIMARY KEY, text TEXT NOT NULL)",
    "CREATE INDEX blob_sources_by_blob ON blob_sources (blob)",
    # Kept apart from `files`, so that nothing in a dossier decides what a loaded file says.
    "CREATE TABLE imported_copies (sha256 TEXT PRIMARY KEY, display_copy TEXT NOT NULL)",
    "INSERT INTO facts SELECT 'journal_head', json_quote(hash) FROM journal ORDER BY id DESC LIMIT 1",
)
