import os
import threading

import pytest
from hypothesis import HealthCheck, settings
from platformdirs import user_state_path

from tests import STATE_VARIABLE

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The workers already use every core.
os.environ["MPLBACKEND"] = "agg"  # No test opens a window.
# Collecting the examples imports numba before the engine can ask it to leave sys.stdout alone.
os.environ["NUMBA_DISABLE_ERROR_MESSAGE_HIGHLIGHTING"] = "1"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def state_folder_between_tests(tmp_path_factory):
    os.environ[STATE_VARIABLE] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(autouse=True)
def state_folder(tmp_path, monkeypatch):
    """Keep every test, and each process that it starts, away from the user's own saved state."""
    monkeypatch.setenv(STATE_VARIABLE, str(tmp_path / "state"))
    folder = user_state_path("perceptron-tui", appauthor=False)
    assert folder.is_relative_to(tmp_path), "This platformdirs is too old to move the state folder."
    yield folder
    for thread in threading.enumerate():  # A late autosave must not land in another folder.
        if isinstance(thread, threading.Timer) and thread.interval:
            thread.cancel()


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
