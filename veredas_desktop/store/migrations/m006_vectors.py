"""The passages' embeddings, which go when their extraction does."""

STATEMENTS = (
    """CREATE TABLE passage_vectors (
        extraction TEXT NOT NULL REFERENCES extractions ON DELETE CASCADE,
        model TEXT NOT NULL,
        first INTEGER NOT NULL,
        passages INTEGER NOT NULL,
        total INTEGER NOT NULL,
        places BLOB NOT NULL,
        vectors BLOB NOT NULL
    )""",
    "CREATE UNIQUE INDEX passage_vectors_by_place ON passage_vectors (extraction, model, first)",
    # Says how far the index has got without reading any vector.
    "CREATE INDEX passage_vectors_by_model ON passage_vectors (model, extraction, passages, total)",
)
