import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import crossclaim
from crossclaim.cli.commands.demo import SAMPLE_PATH
from tests.support.processes import run_cli

FLOOD_TEXT = "A flood closed the main road to Ravnby. Police said that the water is still rising."
GRAPH_SIZE_QUERY = """MATCH (node) WHERE node:Document OR node:Event OR node:EDU OR node:Span
            RETURN count(node), sum(COUNT { (node)--() })"""


def get_state_counts(result):
    return result.added, result.updated, result.unchanged, result.failed


def test_ingest_is_idempotent(server, store):
    expected = server.run_cypher(GRAPH_SIZE_QUERY), list(store.documents())
    assert get_state_counts(store.ingest(SAMPLE_PATH)) == (0, 0, 12, 0)
    assert (server.run_cypher(GRAPH_SIZE_QUERY), list(store.documents())) == expected


def test_ingest_preserves_record_id_and_event(store):
    store.ingest({"id": 7, "event": "flood/2026", "text": FLOOD_TEXT, "language": "EN-GB"})
    document = store.document("7")
    assert (document.event, document.language, document.text) == ("flood/2026", "en-GB", FLOOD_TEXT)


def test_id_collision_overwrites_only_with_replace(store):
    store.ingest({"id": 1, "text": FLOOD_TEXT})
    result = store.ingest([{"id": 1, "text": "Prices fell."}, {"id": 2, "text": "Prices rose."}])
    assert get_state_counts(result) == (1, 0, 0, 1)
    assert "'1' belongs to a different text" in result.failures[0].cause
    assert store.document("1").text == FLOOD_TEXT
    assert get_state_counts(store.ingest({"id": 1, "text": "Prices fell."}, replace=True)) == (0, 1, 0, 0)


def test_new_version_replaces_document_and_its_units(server, store):
    url = "https://example.org/flood"
    assert get_state_counts(store.ingest([{"url": url, "text": FLOOD_TEXT}, {"url": url, "text": "Dry."}])) == (
        1,
        1,
        0,
        0,
    )
    units = server.run_cypher("MATCH (:Document {id: $id})-[:HAS_UNIT]->(unit) RETURN unit.start, unit.end", id=url)
    assert units == [[0, 4]]


def test_delete_removes_units_edges_events_and_payloads(server, store):
    expected = server.run_cypher(GRAPH_SIZE_QUERY)
    store.ingest([{"id": "a", "text": FLOOD_TEXT}, {"id": "b", "text": FLOOD_TEXT + " Schools are shut."}])
    assert store.document("a").event == store.document("b").event
    assert store.delete(["a", "b", "never stored"]) == 2
    assert server.run_cypher(GRAPH_SIZE_QUERY) == expected
    assert server.run_cypher("MATCH (item:Item) WHERE item.payload IS NOT NULL RETURN item") == []


def test_cypher_injection_in_any_field_is_stored_literally(store):
    injection_text = "'}) DETACH DELETE document // \" `$id` <b>"
    store.ingest(dict.fromkeys(("id", "event", "title", "source", "text"), injection_text))
    document = store.document(injection_text)
    assert {document.event, document.title, document.source, document.text} == {injection_text}
    assert len(list(store.documents())) == 13


def test_open_with_url_connects_to_server_and_creates_no_directory(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROSSCLAIM_API_KEY", server.home_paths.api_key_file.read_text())
    with crossclaim.open(server.url) as remote_store:
        assert remote_store.status().documents == 12
    with pytest.raises(crossclaim.BadInputError, match="not a URL"):
        crossclaim.open(Path(server.url))
    assert list(tmp_path.iterdir()) == []


def test_concurrent_backups_to_same_path_modify_no_other_file(store, tmp_path):
    (sibling_path := tmp_path / "part.week.gz").write_text("mine")
    with ThreadPoolExecutor(2) as executor:
        list(executor.map(store.backup, [tmp_path / "week.gz"] * 2))
    assert (sorted(path.name for path in tmp_path.iterdir()), sibling_path.read_text()) == (
        ["part.week.gz", "week.gz"],
        "mine",
    )
    assert stat.S_IMODE((tmp_path / "week.gz").stat().st_mode) == 0o600


def test_html_report_has_owner_only_permissions(server, tmp_path):
    assert (
        run_cli(server.home_paths.root, "check", "A ferry ran aground.", "--html", tmp_path / "a.html").returncode == 0
    )
    assert stat.S_IMODE((tmp_path / "a.html").stat().st_mode) == 0o600
