"""Evaluations and calibrations: what was frozen, and what came of each attempt."""

STATEMENTS = (
    "CREATE TABLE measurements (id TEXT PRIMARY KEY, kind TEXT NOT NULL, protocol TEXT NOT NULL)",
    """CREATE TABLE measurement_results (
        id INTEGER PRIMARY KEY,
        measurement TEXT NOT NULL REFERENCES measurements,
        result TEXT NOT NULL
    )""",
    "CREATE INDEX results_by_measurement ON measurement_results (measurement)",
)
