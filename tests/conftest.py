import os

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

from tests.support.firm import Firm
from tests.support.model_server import ModelServer
from veredas_desktop import VeredasError
from veredas_desktop.custody import keys
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.models.embedded.files import SMOLLM2_TINY, fetch, model_path
from veredas_desktop.runs import ledger

pytest_plugins = ["tests.support.sandboxes"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Where the tiny model is kept between test runs, noted before the user's folders are hidden below.
MODEL_CACHE = model_path(SMOLLM2_TINY).parent

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_user(tmp_path_factory, monkeypatch):
    """No test sees or changes the real user's folders, keyring or language."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("VEREDAS_MODELS", str(home / "models"))
    monkeypatch.setenv("VEREDAS_LANGUAGE", "en")
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setattr(ledger, "FIRST_PAUSE_SECONDS", 0.002)
    monkeypatch.setattr(keys, "SCRYPT_COST", 2**4)
    monkeypatch.delenv("VEREDAS_PASSPHRASE", raising=False)


@pytest.fixture
def tiny_model(monkeypatch):
    """A real model's file. Where it cannot be downloaded the test is skipped, except in CI."""
    monkeypatch.setenv("VEREDAS_MODELS", str(MODEL_CACHE))
    try:
        with FileLock(MODEL_CACHE / "tests.lock"):
            return fetch(SMOLLM2_TINY, ignore_progress, CancelToken())
    except VeredasError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def firm(request, tmp_path, server):
    tests_loading = {"corpus", "faults"}.intersection(request.path.parent.parts[-3:])
    made = Firm(tmp_path, server, text_in_process=not tests_loading)
    yield made
    made.workspace.close()
