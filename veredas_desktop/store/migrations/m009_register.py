"""What each run read of each document, and what the register works out from that."""

STATEMENTS = (
    """CREATE TABLE records (
        id INTEGER PRIMARY KEY,
        run TEXT NOT NULL,
        recipe TEXT NOT NULL,
        doc TEXT NOT NULL,
        extraction TEXT NOT NULL,
        whole INTEGER NOT NULL,
        judges INTEGER NOT NULL,
        mixed INTEGER NOT NULL,
        records TEXT NOT NULL,
        UNIQUE (run, doc)
    )""",
    "CREATE INDEX records_by_recipe ON records (recipe, extraction, id) WHERE whole",
    "CREATE TABLE register_cache (name TEXT PRIMARY KEY, stamp TEXT NOT NULL, data BLOB NOT NULL)",
    """CREATE TABLE register_results (
        id TEXT NOT NULL,
        site TEXT NOT NULL,
        point TEXT NOT NULL,
        parameter TEXT NOT NULL,
        sampled TEXT NOT NULL,
        result TEXT NOT NULL,
        unit TEXT NOT NULL,
        "limit" TEXT NOT NULL,
        state TEXT NOT NULL,
        flags TEXT NOT NULL,
        doc TEXT NOT NULL,
        page INTEGER NOT NULL,
        cell TEXT,
        point_key TEXT NOT NULL,
        parameter_key TEXT NOT NULL,
        details TEXT NOT NULL
    )""",
    "CREATE INDEX register_results_by_series ON register_results (site, point_key, parameter_key, sampled)",
    "CREATE INDEX register_results_by_state ON register_results (state, site, sampled)",
    "CREATE INDEX register_results_by_document ON register_results (doc)",
    "CREATE INDEX register_results_by_id ON register_results (id)",
    # Their records are gathered from their readings when the register is first opened.
    """INSERT INTO facts SELECT 'runs_without_records', json_group_array(chain)
        FROM (SELECT chain FROM journal WHERE kind = 'run_started' ORDER BY id) HAVING count(*)""",
)
