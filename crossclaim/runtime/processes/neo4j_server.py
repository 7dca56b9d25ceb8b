"""Prepare a local Neo4j Community server: find Java, fetch the jars, set the password and build the command line."""

import os
import re
import secrets
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from crossclaim.domain.errors import UnavailableError
from crossclaim.runtime.downloads.maven import fetch_jars
from crossclaim.runtime.home import HomePaths, write_private_file
from crossclaim.runtime.settings import Settings

MIN_JAVA_VERSION = 25
_TARGET_HEAP_MB = 768
"""The page cache shrinks, to no less than 128 MB, to leave this much of `neo4j_memory_mb` for the Java heap."""
_JAVA_INSTALL_COMMANDS = "`sudo apt install openjdk-25-jre-headless` or `brew install --cask temurin@25`"
_JAVA_OPTIONS = [
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
    "--enable-native-access=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
]
_CONFIGURATION_TEMPLATE = """\
server.default_listen_address=127.0.0.1
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.telemetry.enabled=false
internal.dbms.bolt.netty_server_shutdown_quiet_period_duration=0s
server.http.enabled=false
server.https.enabled=false
dbms.usage_report.enabled=false
dbms.fleet_manager.enabled=false
server.fleet_discovery.enabled=false
db.query.default_language=CYPHER_25
dbms.security.auth_enabled=true
dbms.security.auth_max_failed_attempts=0
dbms.security.allow_csv_import_from_file_urls=false
server.memory.pagecache.size={page_cache}m
db.tx_log.preallocate=false
db.tx_log.rotation.size=32m
db.tx_log.rotation.retention_policy=false
"""


def find_java() -> str:
    """Return the first `java` of at least `MIN_JAVA_VERSION`, searching JAVA_HOME and then PATH."""
    java_home, failure_reason = os.environ.get("JAVA_HOME"), "none was found"
    candidates = (java_home and shutil.which("java", path=Path(java_home) / "bin"), shutil.which("java"))
    for java_path in filter(None, candidates):
        version_output = subprocess.run([java_path, "-version"], capture_output=True, text=True, check=False).stderr
        if version_match := re.search(r'version "(\d+)', version_output):
            if int(version_match[1]) >= MIN_JAVA_VERSION:
                return java_path
            failure_reason = f"{java_path} is version {version_match[1]}"
    raise UnavailableError(
        f"Neo4j needs Java {MIN_JAVA_VERSION} or later, and {failure_reason}. "
        f"Set JAVA_HOME, or run {_JAVA_INSTALL_COMMANDS}."
    )


def fetch_neo4j(settings: Settings) -> Path:
    return fetch_jars(Path(__file__).with_name("neo4j.sha256"), settings.cache, "Neo4j")


@dataclass(frozen=True)
class LocalNeo4jServer:
    command: list[str]
    uri: str
    password: str

    @classmethod
    def configure_server(
        cls, home_paths: HomePaths, settings: Settings, port: int, password: str | None = None
    ) -> LocalNeo4jServer:
        """Write `neo4j.conf`, and on the first start set the password to `password` or to a random value."""
        java_path, classpath = find_java(), str(fetch_neo4j(settings) / "*")
        config_directory = home_paths.neo4j_directory / "conf"
        config_directory.mkdir(exist_ok=True)
        page_cache_mb = min(settings.neo4j_memory_mb // 2, max(settings.neo4j_memory_mb - _TARGET_HEAP_MB, 128))
        config_text = _CONFIGURATION_TEMPLATE.format(port=port, page_cache=page_cache_mb)
        write_private_file(config_directory / "neo4j.conf", config_text)
        command = [
            java_path,
            f"-Xmx{settings.neo4j_memory_mb - page_cache_mb}m",
            "-XX:+UseSerialGC",
            "-XX:+ExitOnOutOfMemoryError",
            *_JAVA_OPTIONS,
            *("-cp", classpath, "org.neo4j.server.Neo4jCommunity"),
            *(f"--home-dir={home_paths.neo4j_directory}", f"--config-dir={config_directory}", "--console-mode"),
        ]
        stored_password = _initialize_password(home_paths, java_path, classpath, password or secrets.token_hex(24))
        return cls(command, f"bolt://127.0.0.1:{port}", stored_password)


def _initialize_password(home_paths: HomePaths, java_path: str, classpath: str, password: str) -> str:
    """Return the stored password. If there is none, set `password` with Neo4j's admin tool and store it first."""
    password_file = home_paths.neo4j_directory / "password"
    if not password_file.exists():
        if (home_paths.neo4j_directory / "data/databases/system").exists():
            raise UnavailableError(
                f"{password_file} is missing. docs/settings.md says how to reset it and keep the data."
            )
        shutil.rmtree(home_paths.neo4j_directory / "data/dbms", ignore_errors=True)
        # An argument file keeps the password out of the process list.
        argument_file = home_paths.run_directory / "admin.args"
        write_private_file(argument_file, f"org.neo4j.cli.AdminTool dbms set-initial-password {password}")
        environment = os.environ | {
            "NEO4J_HOME": str(home_paths.neo4j_directory),
            "NEO4J_CONF": str(home_paths.neo4j_directory / "conf"),
        }
        command = [java_path, "-XX:TieredStopAtLevel=1", *_JAVA_OPTIONS, "-cp", classpath, f"@{argument_file}"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        argument_file.unlink()
        if result.returncode:
            raise UnavailableError(f"Neo4j's admin tool failed: {result.stderr.replace(password, '…')[-500:]}")
        write_private_file(password_file, password)
    return password_file.read_text().strip()
