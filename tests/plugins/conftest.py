import pytest

from harness import Daemon
from plugged import BOTH


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """One daemon with the example plug-in and the faulty one."""
    with Daemon(tmp_path_factory.mktemp("plugins") / "plugins.db", *BOTH) as running:
        yield running
