"""Two ClickHouse shards on loopback, set up as docs/fleet.md says."""

import contextlib
import os
import re
import socket
import subprocess
import time

from support.program import ROOT

MANUAL = (ROOT / "docs" / "fleet.md").read_text()
LOOPBACK = "127.0.0.1"

CONFIG = """<yandex>
<logger><level>warning</level><console>1</console></logger>
<listen_host>{host}</listen_host><tcp_port>{port}</tcp_port>
<path>{folder}/</path><mark_cache_size>10000000</mark_cache_size>
<profiles><default/></profiles><quotas><default/></quotas>
<users><default>
  <password/><networks><ip>{host}</ip></networks><profile>default</profile><quota>default</quota>
</default></users>
{from_manual}
</yandex>
"""


def example(language, title=""):
    """The manual's first block of code in a language, or the one whose first line is `title`."""
    return re.search(f"```{language}\n({re.escape(title)}.*?)```", MANUAL, re.DOTALL)[1]


def free_ports(count):
    with contextlib.ExitStack() as sockets:
        return [sockets.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1]
                for _ in range(count)]


class Cluster(contextlib.ExitStack):
    """Closing it stops the servers that it started."""

    def start(self, folder):
        self.ports = free_ports(2)
        shards = re.sub(r"<host>shard(\d)</host><port>9000",
                        lambda shard: f"<host>{LOOPBACK}</host><port>"
                                      f"{self.ports[int(shard[1]) - 1]}", example("xml"))
        assert set(re.findall("<host>(.*?)<", shards)) == {LOOPBACK}, shards
        for shard, port in enumerate(self.ports):
            self._start_server(folder / f"shard{shard}", port, shards)
            self.query(example("sql", "-- schema"), shard)

    def _start_server(self, folder, port, shards):
        folder.mkdir()
        config, log = folder / "config.xml", folder / "log"
        config.write_text(CONFIG.format(host=LOOPBACK, port=port, folder=folder,
                                        from_manual=shards))
        server = self.enter_context(subprocess.Popen(
            [os.environ["CLICKHOUSE_SERVER"], f"--config-file={config}"], cwd=folder,
            stdin=subprocess.DEVNULL, stdout=self.enter_context(log.open("w")),
            stderr=subprocess.STDOUT))
        self.callback(server.kill)
        deadline = time.monotonic() + 60
        while server.poll() is None and time.monotonic() < deadline:
            with contextlib.suppress(ConnectionRefusedError):
                return socket.create_connection((LOOPBACK, port)).close()
            time.sleep(0.05)
        raise AssertionError(f"the server did not start:\n{log.read_text()}")

    def query(self, text, shard=0):
        result = subprocess.run(["clickhouse-client", "--host", LOOPBACK, "--port",
                                 str(self.ports[shard]), "--multiquery"],
                                input=text, capture_output=True, text=True, timeout=120)
        assert result.returncode == 0, result.stderr
        return result.stdout
