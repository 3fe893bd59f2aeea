import pytest

from arena import scenario
from harness import Daemon


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """One daemon for every rule test. Worlds share nothing, so each test makes its own."""
    with Daemon(tmp_path_factory.mktemp("rules") / "rules.db") as running:
        yield running


@pytest.fixture
def refusal(host):
    """Gives the JSON pointer at which such a scenario is refused."""
    return lambda *parts, **fields: host.post("/worlds", scenario(*parts, **fields), 400)["pointer"]
