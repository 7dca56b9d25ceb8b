import stat
import subprocess
from contextlib import closing
from pathlib import Path

import httpx
import psutil
import pytest

import crossclaim
from crossclaim.graphdb.store import GraphStore
from crossclaim.runtime import disk
from crossclaim.runtime.home import HomePaths, read_json
from crossclaim.runtime.settings import load_settings
from tests.support.processes import (
    CLI_COMMAND,
    Server,
    build_environment,
    get_child_processes,
    run_cli,
    wait_for_shutdown,
)


def test_processes_listen_only_on_loopback(server):
    connections = [
        connection
        for process in get_child_processes(server.home_paths.root).values()
        for connection in process.net_connections()
    ]
    addresses = [
        connection.laddr.ip.removeprefix("::ffff:")
        for connection in connections
        if connection.status == psutil.CONN_LISTEN
    ]
    assert addresses == ["127.0.0.1"] * 3


def test_password_is_owner_only_and_absent_from_logs_and_command_lines(server):
    password_path = server.home_paths.neo4j_directory / "password"
    assert {stat.S_IMODE(path.stat().st_mode) for path in (password_path, server.home_paths.endpoint_file)} == {0o600}
    exposed_texts = [log_path.read_text() for log_path in server.home_paths.root.rglob("*.log")]
    exposed_texts += [" ".join(process.cmdline()) for process in get_child_processes(server.home_paths.root).values()]
    assert not any(password_path.read_text() in text for text in exposed_texts)


def test_commands_with_same_home_directory_share_processes(server):
    expected = read_json(server.home_paths.children_file)
    assert len(run_cli(server.home_paths.root, "export", "documents").stdout.splitlines()) == 12
    assert read_json(server.home_paths.children_file) == expected


def test_second_serve_is_rejected(server):
    result = run_cli(server.home_paths.root, "serve", "--port", 0)
    assert (result.returncode, "already running" in result.stderr) == (1, True)


def test_neo4j_uri_selects_external_server_and_serve_attaches_to_running_supervisor(server, tmp_path, monkeypatch):
    for name in ("neo4j_uri", "neo4j_password"):
        monkeypatch.setenv(f"CROSSCLAIM_{name.upper()}", server.services[name])
    with crossclaim.open(tmp_path) as store:
        assert set(get_child_processes(tmp_path)) == {"workers", "api"}
        attached_server = Server(tmp_path, api_key="sesame", read_keys="one, two")
        assert attached_server.post_query("{ __typename }").status_code == 401
        read_only_headers = {"authorization": "Bearer two"}
        assert attached_server.post_query("{ __typename }", read_only_headers).json() == {
            "data": {"__typename": "Query"}
        }
        error_response = attached_server.post_query(
            'mutation { deleteDocuments(ids: ["sample-ferry-en"]) }', read_only_headers
        ).json()
        assert error_response["errors"][0]["extensions"]["code"] == "FORBIDDEN"
        assert (
            httpx.post(f"{attached_server.url}/backup", headers=read_only_headers, trust_env=False).status_code == 403
        )
        remote_result = run_cli(tmp_path / "unused", "events", url=attached_server.url, api_key="sesame")
        attached_server.stop_process()
        assert "Ferry runs aground" in remote_result.stdout
        assert len(list(store.documents())) == 12
    wait_for_shutdown(tmp_path)


def test_wrong_password_prints_one_line_error(server, tmp_path):
    result = run_cli(tmp_path, "events", neo4j_uri=server.services["neo4j_uri"], neo4j_password="not this")
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1] == "Error: Neo4j refused CROSSCLAIM_NEO4J_USER and CROSSCLAIM_NEO4J_PASSWORD."


def test_open_fails_immediately_when_disk_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "get_free_megabytes", lambda _: 0)
    with pytest.raises(crossclaim.UnavailableError, match="is full"):
        crossclaim.open(tmp_path)


def test_query_fails_immediately_when_disk_is_full(server, monkeypatch):
    with closing(
        GraphStore.open_database(load_settings(home=server.home_paths.root, **server.services))
    ) as graph_store:
        monkeypatch.setattr(disk, "get_free_megabytes", lambda _: 0)
        with pytest.raises(crossclaim.UnavailableError, match="is full"):
            graph_store.execute_read(lambda tx: tx.run("RETURN 1").value())


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_full_disk_prints_one_line_error(server):
    with Path("/dev/full").open("w") as full_device:
        command, environment = [*CLI_COMMAND, "export", "documents"], build_environment(server.home_paths.root)
        result = subprocess.run(command, env=environment, stdout=full_device, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (1, "Error: [Errno 28] No space left on device\n")


def test_unwritable_home_directory_prints_one_line_error(tmp_path):
    # A directory at the lock file's path makes the write fail even for root, unlike file permissions.
    HomePaths(tmp_path).clients_lock.mkdir(parents=True)
    result = run_cli(tmp_path, "status")
    assert (result.returncode, result.stderr.partition(",")[0]) == (1, "Error: Cannot write in CROSSCLAIM_HOME")


def test_command_rejects_configuration_mismatch_with_server(server):
    result = run_cli(server.home_paths.root, "check", "A ferry ran aground.", configuration="paper")
    assert result.returncode == 1
    assert "running with CROSSCLAIM_CONFIGURATION=default, and this command sets paper" in result.stderr
    assert run_cli(server.home_paths.root, "check", "A ferry ran aground.", configuration="default").returncode == 0


def test_no_process_opens_udp_socket(server):
    assert [process.net_connections("udp") for process in get_child_processes(server.home_paths.root).values()] == [
        [],
        [],
        [],
    ]
