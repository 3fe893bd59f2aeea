import pytest

from harness import Daemon
from plugged import BOTH
from rules.arena import World, scenario


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    """One daemon with the example plug-in and the faulty one."""
    with Daemon(tmp_path_factory.mktemp("plugins") / "plugins.db", *BOTH) as running:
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
