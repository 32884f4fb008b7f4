import pytest

from tests.support.in_process import PoolWithoutProcesses
from veredas_desktop import workspace


@pytest.fixture(autouse=True)
def _read_in_this_process(monkeypatch):
    """Starting the readers' processes takes far longer than a test on a few lines of text."""
    monkeypatch.setattr(workspace, "ReaderPool", PoolWithoutProcesses)
