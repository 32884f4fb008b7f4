"""The certificate signatures found on each file, and the roots that the firm trusts."""

STATEMENTS = (
    # `envelope` is the hash of a separate .p7s file, or empty for the file's own signatures.
    """CREATE TABLE file_signatures (
        sha256 TEXT NOT NULL, envelope TEXT NOT NULL, found TEXT NOT NULL, PRIMARY KEY (sha256, envelope)
    ) WITHOUT ROWID""",
    "CREATE INDEX signed_files ON file_signatures (found) WHERE found != '[]'",
    "CREATE INDEX IF NOT EXISTS extractions_by_file ON extractions (sha256)",
    """CREATE TABLE trusted_roots (
        fingerprint TEXT PRIMARY KEY, der BLOB NOT NULL, added_by TEXT NOT NULL, at TEXT NOT NULL
    )""",
)
