import pytest

from tests.support.in_process import PoolWithoutProcesses
from veredas_desktop.workspace import corpus


@pytest.fixture(autouse=True)
def _quick_loading(monkeypatch):
    monkeypatch.setattr(corpus, "ParserPool", PoolWithoutProcesses)
