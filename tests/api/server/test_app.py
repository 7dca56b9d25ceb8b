import json
import stat

import httpx
import pytest

from crossclaim.domain.inputs import MAX_REQUEST_BYTES
from crossclaim.runtime.home import read_json
from crossclaim.runtime.keys import find_remote_credentials
from crossclaim.runtime.settings import load_settings
from tests.support.processes import get_child_processes, run_cli, wait_until

GRAPHQL_MEDIA_TYPE = "application/graphql-response+json"
QUERY = "{ events { nodes { id } } }"


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_health_endpoints_return_ok(server, path):
    assert httpx.get(server.url + path, trust_env=False).text == "ok"


@pytest.mark.parametrize("path", ["/graphql", "/backup", "/restore", "/metrics"])
def test_server_without_configured_key_requires_generated_key(server, path):
    response = httpx.post(server.url + path, json={"query": QUERY}, trust_env=False)
    assert (response.status_code, response.headers["www-authenticate"].split()[0]) == (401, "Bearer")


def test_generated_key_is_private_and_local_commands_load_it(server):
    key = run_cli(server.home_paths.root, "key").stdout.strip()
    assert server.page_url == f"{server.url}/#key={key}"
    assert stat.S_IMODE(server.home_paths.api_key_file.stat().st_mode) == 0o600
    assert not any(key in log_path.read_text() for log_path in server.home_paths.log_directory.iterdir())
    assert "documents: 12" in run_cli(server.home_paths.root, "status", url=server.url).stdout


def test_the_generated_key_is_not_sent_to_another_server(server, site):
    assert find_remote_credentials(load_settings(home=server.home_paths.root, url=site.url)) == (site.url, None)


def test_authorization_scheme_is_case_insensitive(server):
    assert server.post_query(QUERY, {"authorization": server.headers["authorization"].lower()}).status_code == 200


def test_cross_origin_request_gets_no_cors_header_by_default(server):
    assert "access-control-allow-origin" not in server.post_query(QUERY, {"origin": "https://example.org"}).headers


@pytest.mark.parametrize(
    ("accept", "query", "expected_status", "expected_media_type"),
    [
        (GRAPHQL_MEDIA_TYPE, QUERY, 200, GRAPHQL_MEDIA_TYPE),
        (f"{GRAPHQL_MEDIA_TYPE}, application/json;q=0.9", "{ unknown }", 400, GRAPHQL_MEDIA_TYPE),
        (GRAPHQL_MEDIA_TYPE, '{ check(claim: "") { label } }', 200, GRAPHQL_MEDIA_TYPE),
        (f"{GRAPHQL_MEDIA_TYPE};q=0.5, application/json", "{ unknown }", 200, "application/json"),
        ("*/*", "{ unknown }", 200, "application/json"),
    ],
)
def test_response_media_type_follows_accept_header(server, accept, query, expected_status, expected_media_type):
    response = server.post_query(query, {"accept": accept})
    assert (response.status_code, response.headers["content-type"].partition(";")[0]) == (
        expected_status,
        expected_media_type,
    )
    assert ("data" in response.json()) == (expected_status == 200)


def test_get_and_form_encoded_requests_are_rejected(server):
    url, options = f"{server.url}/graphql", {"headers": server.headers, "trust_env": False}
    assert httpx.get(url, params={"query": QUERY}, **options).status_code == 405
    assert httpx.post(url, data={"query": QUERY}, **options).status_code == 400


def test_readiness_fails_quickly_while_neo4j_is_suspended(server):
    neo4j_process = get_child_processes(server.home_paths.root)["neo4j"]
    neo4j_process.suspend()
    try:
        assert httpx.get(f"{server.url}/readyz", timeout=30, trust_env=False).status_code == 503
    finally:
        neo4j_process.resume()
    wait_until(lambda: httpx.get(f"{server.url}/readyz", trust_env=False).is_success)


def test_internal_endpoint_requires_key(server):
    url = read_json(server.home_paths.endpoint_file)["url"]
    assert httpx.post(f"{url}/graphql", json={"query": QUERY}, trust_env=False).status_code == 401


def test_oversized_request_body_is_rejected(server):
    response = server.post_query(QUERY, padding="a" * MAX_REQUEST_BYTES)
    assert (response.status_code, response.json()["errors"][0]["extensions"]["code"]) == (413, "BAD_INPUT")


@pytest.mark.parametrize("body", [b"[" * 200_000, b"\xff{", b"{", b'{"query": "' + b"{a" * 9000 + b'"}'], ids=len)
def test_malformed_body_returns_error_code_without_traceback(server, body):
    response = httpx.post(
        f"{server.url}/graphql",
        content=body,
        headers=server.headers | {"content-type": "application/json"},
        trust_env=False,
    )
    assert response.json()["errors"][0]["extensions"]["code"] == "BAD_INPUT"
    assert "Traceback" not in response.text


def test_metrics_report_document_and_request_counts(server):
    server.post_query(QUERY)
    lines = httpx.get(f"{server.url}/metrics", headers=server.headers, trust_env=False).text.splitlines()
    assert "crossclaim_documents 12.0" in lines
    assert any(line.startswith('crossclaim_request_seconds_count{status="200"}') for line in lines)


def test_worker_log_is_json_lines(server):
    records = [json.loads(line) for line in (server.home_paths.log_directory / "worker.log").read_text().splitlines()]
    assert any(record["message"] == "Finished a batch" and record["items"] for record in records)
