import pytest

from arena import World, scenario
from harness import Daemon


@pytest.fixture
def db(tmp_path):
    return tmp_path / "test.db"


@pytest.fixture
def daemon(db):
    with Daemon(db) as running:
        yield running


@pytest.fixture
def host(daemon):
    """The daemon that `play` uses. A folder may share one among its tests."""
    return daemon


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
