"""Reads files without starting processes."""

import pytest

from veredas_desktop.corpus.parsers import parse_file
from veredas_desktop.corpus.pool import ParserPool, Result
from veredas_desktop.store.index import words_to_index


class PoolWithoutProcesses(ParserPool):
    def _dispatch(self):
        pass

    def collect(self, timeout):
        while self._queue:
            job = self._queue.popleft()
            extraction = parse_file(job.file.read_bytes())
            yield Result(job.sha256, extraction, words_to_index(extraction.pages))


@pytest.fixture(autouse=True)
def read_in_this_process(monkeypatch):
    """Import it to use it. Starting the readers takes far longer than a test on a few lines of text."""
    monkeypatch.setattr("veredas_desktop.workspace.corpus.ParserPool", PoolWithoutProcesses)
