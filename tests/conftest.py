import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

DATA = Path(os.environ.get("LIDWATCH_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session", autouse=True)
def no_real_store(tmp_path_factory):
    """Also for the fixtures that outlive a test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LIDWATCH_MODELS", str(tmp_path_factory.mktemp("models")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("logs")))
        yield


@pytest.fixture(autouse=True)
def empty_store(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LIDWATCH_MODELS", str(tmp_path_factory.mktemp("models")))


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which is not ours to distribute."""
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"needs the real recordings in {DATA} (set LIDWATCH_DATA)")
    return DATA
