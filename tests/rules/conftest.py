import pytest

from arena import World, scenario
from harness import Daemon


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """One daemon for every rule test. Worlds share nothing, so each test makes its own."""
    with Daemon(tmp_path_factory.mktemp("rules") / "rules.db") as running:
        yield running


@pytest.fixture
def play(host):
    """Makes worlds from the arguments of `arena.scenario`. Each must replay exactly afterwards."""
    worlds = []

    def make(*parts, **fields):
        worlds.append(World(host, scenario(*parts, **fields)))
        return worlds[-1]

    yield make
    for world in worlds:
        replay = host.post(f"/worlds/{world.id}/replay", {})
        assert replay["verdict"] == "identical", replay


@pytest.fixture
def refusal(host):
    """Gives the JSON pointer at which such a scenario is refused."""
    return lambda *parts, **fields: host.post("/worlds", scenario(*parts, **fields), 400)["pointer"]
