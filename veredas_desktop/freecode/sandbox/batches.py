"""Streams the context into a sandbox, so that neither side ever holds a second copy of it."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

from veredas_desktop.freecode.sandbox.inside.wire import to_json

BATCH_SIZE = 2**20


def batches(context: Mapping[str, str]) -> Iterator[bytes]:
    """Payloads of LOAD, each made while the sandbox is taking in the one before."""
    payloads = _payloads(context)
    with ThreadPoolExecutor(1) as ahead:
        coming = ahead.submit(next, payloads, b"")
        while payload := coming.result():
            coming = ahead.submit(next, payloads, b"")
            yield payload


def _payloads(context: Mapping[str, str]) -> Iterator[bytes]:
    """Each is a JSON line that lists pieces of documents, then those pieces in UTF-8."""
    index: list[tuple[str, int, bool]] = []
    texts = bytearray()
    for document, text in context.items():
        for start in range(0, len(text) or 1, BATCH_SIZE):
            piece = text[start : start + BATCH_SIZE].encode("utf-8", "replace")
            index.append((document, len(piece), start + BATCH_SIZE >= len(text)))
            texts += piece
            if len(texts) >= BATCH_SIZE:
                yield to_json(index) + b"\n" + texts
                index, texts = [], bytearray()
    yield to_json(index) + b"\n" + texts
