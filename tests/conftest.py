import pytest

from harness import Daemon


@pytest.fixture
def db(tmp_path):
    return tmp_path / "test.db"


@pytest.fixture
def daemon(db):
    with Daemon(db) as running:
        yield running
