"""A ClickHouse server of the test's own, on loopback."""
import json
import socket
import subprocess
import urllib.request

import pytest

from harness import ROOT, wait_until

CONFIG = """<yandex>
  <logger><level>warning</level><log>{home}/server.log</log></logger>
  <listen_host>127.0.0.1</listen_host><http_port>{port}</http_port>
  <path>{home}/</path><mark_cache_size>100000000</mark_cache_size>
  <users_config>{home}/config.xml</users_config>
  <profiles><default><output_format_json_quote_64bit_integers>0</output_format_json_quote_64bit_integers>
  </default></profiles>
  <quotas><default/></quotas>
  <users><default><password/><profile>default</profile><quota>default</quota>
    <networks><ip>127.0.0.1</ip></networks></default></users>
</yandex>"""


class ClickHouse:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def rows(self, query):
        with urllib.request.urlopen(self.url, f"{query} FORMAT JSONCompact".encode()) as response:
            return json.load(response)["data"]

    def is_up(self):
        try:
            return self.rows("SELECT 1") == [[1]]
        except OSError:
            return False


@pytest.fixture(scope="session")
def clickhouse(tmp_path_factory):
    home = tmp_path_factory.mktemp("clickhouse")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (home / "config.xml").write_text(CONFIG.format(home=home, port=port))
    program = ROOT / "build/tools/clickhouse-server/usr/sbin/clickhouse-server"
    with subprocess.Popen([program, f"--config-file={home}/config.xml"], cwd=home) as server:
        try:
            wait_until(ClickHouse(port).is_up)
            yield ClickHouse(port)
        finally:
            server.terminate()
