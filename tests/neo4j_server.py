"""A real Neo4j on loopback: in Docker where an engine runs, else from Maven Central.

`python -m tests.neo4j_server` keeps one running for people to try.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import neo4j
import platformdirs

from graphfnd.files import replacing

VERSION = os.environ.get("TEST_NEO4J_VERSION", "5.26.30")
TRANSACTION_MEMORY = "278m"  # as on the smallest Aura
# Only the import tool needs the excluded library, and Maven Central lacks some of its versions.
POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>graphfnd</groupId><artifactId>test-server</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version>
<exclusions><exclusion><groupId>blue.strategic.parquet</groupId><artifactId>*</artifactId></exclusion></exclusions>
</dependency></dependencies></project>"""


class UnavailableError(Exception):
    pass


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    def __init__(self):
        self.port, self.password = free_port(), secrets.token_hex(12)
        self.uri = f"bolt://127.0.0.1:{self.port}"

    @property
    def environment(self):
        return {"GRAPHFND_NEO4J_URI": self.uri, "NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": self.password}

    def run(self, cypher, **parameters):
        with (
            neo4j.GraphDatabase.driver(self.uri, auth=("neo4j", self.password)) as driver,
            driver.session() as session,
        ):
            return session.run(cypher, parameters).values()

    def wipe(self):
        self.run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS")
        self.run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS")

    def wait_until_ready(self):
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline:
            with suppress(neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError):
                return self.run("RETURN 1")
            time.sleep(0.5)
        raise RuntimeError(f"Neo4j did not answer at {self.uri}")


class DockerServer(Server):
    def start(self):
        from testcontainers.community.neo4j import Neo4jContainer

        self.container = Neo4jContainer(f"neo4j:{VERSION}-community", password=self.password)
        self.container.with_env("NEO4J_dbms_memory_transaction_total_max", TRANSACTION_MEMORY)
        self.container.with_bind_ports(7687, ("127.0.0.1", self.port))
        self.container.start()
        self.wait_until_ready()

    def kill_and_restart(self):
        self.container.get_wrapped_container().restart(timeout=0)
        self.wait_until_ready()

    def stop(self):
        self.container.stop()


class MavenServer(Server):
    def start(self):
        self.home = Path(tempfile.mkdtemp(prefix="graphfnd-neo4j-"))
        settings = {
            "server.bolt.listen_address": f"127.0.0.1:{self.port}",
            "server.http.enabled": "false",
            "dbms.usage_report.enabled": "false",
            "client.allow_telemetry": "false",
            "server.memory.pagecache.size": "1g",
            "dbms.memory.transaction.total.max": TRANSACTION_MEMORY,
            "db.tx_log.preallocate": "false",
        }
        (self.home / "conf").mkdir()
        (self.home / "conf/neo4j.conf").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
        if self._java("org.neo4j.cli.AdminTool", "dbms", "set-initial-password", self.password).wait():
            raise RuntimeError((self.home / "output.log").read_text())
        self._launch()

    def kill_and_restart(self):
        self.process.kill()
        self.process.wait()
        self._launch()

    def stop(self):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.home)

    def _launch(self):
        folders = (f"--home-dir={self.home}", f"--config-dir={self.home / 'conf'}")
        # The main class differs between releases.
        services = zipfile.Path(_libraries() / f"neo4j-{VERSION}.jar", "META-INF/services/")
        main = (services / "org.neo4j.server.startup.EntryPoint").read_text().split()[-1]
        self.process = self._java(main, *folders, "--console-mode")
        self.wait_until_ready()

    def _java(self, *arguments):
        opened = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]
        with (self.home / "output.log").open("ab") as log:
            command = ["java", "-Xmx2g", *opened, "-cp", str(_libraries() / "*"), *arguments]
            return subprocess.Popen(command, env=os.environ | {"NEO4J_HOME": str(self.home)}, stdout=log, stderr=log)


def _libraries():
    """Fetched once. Neo4j is under the GPL, and is never shipped with graphfnd."""
    folder = platformdirs.user_cache_path("graphfnd") / f"neo4j-{VERSION}"
    if not folder.exists():
        with replacing(folder) as draft, tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "pom.xml").write_text(POM)
            goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DoutputDirectory={draft}"]
            subprocess.run(["mvn", "--quiet", "--batch-mode", *goal], cwd=scratch, check=True)
    return folder


@contextmanager
def running():
    if shutil.which("docker") and subprocess.run(["docker", "info"], capture_output=True).returncode == 0:
        server = DockerServer()
    elif shutil.which("java") and shutil.which("mvn"):
        server = MavenServer()
    else:
        raise UnavailableError("Neo4j needs a Docker engine, or Java 17+ and Maven; neither was found.")
    server.start()
    try:
        yield server
    finally:
        server.stop()


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt), running() as server:
            print("Neo4j is running. Ctrl-C stops it and deletes its data. In another terminal:\n")
            print("  export", *(f"{name}={value}" for name, value in server.environment.items()), flush=True)
            while True:
                time.sleep(3600)
    except UnavailableError as error:
        sys.exit(str(error))
