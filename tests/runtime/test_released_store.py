"""Tests of migrating and then purging a store and a backup that commit d9efef1 wrote with Neo4j 5.26.

`expected.json` holds the contents that this commit returned for them. One document, about a "zanthory" inquest, had
been deleted.
"""

import gzip
import hashlib
import json
import shutil
import tarfile
from pathlib import Path

import pytest

import crossclaim
from crossclaim.graphdb.schema import MIGRATIONS, SCHEMA_VERSION
from crossclaim.graphdb.store import GraphStore
from crossclaim.runtime.home import HomePaths
from crossclaim.runtime.processes import purge
from crossclaim.runtime.settings import load_settings
from tests.support.processes import Server, run_cli

pytestmark = pytest.mark.integration

RELEASED_STORE_DIRECTORY = Path(__file__).parent.parent / "released" / "schema-4"
EXPECTED_CONTENTS = json.loads((RELEASED_STORE_DIRECTORY / "expected.json").read_text("utf-8"))
FLOOD_RECORD = {"url": "https://post.example/flood", "text": "The flood in Ravnby closed 9 roads on Monday."}
PORT_RECORD = {"text": "The port of Velmora closed on Monday.", "source": "Herald"}


def read_contents(store):
    documents = list(store.documents())
    contents = {
        "documents": documents,
        "versions": {document.id: versions for document in documents if (versions := store.versions(document.id))},
        "events": list(store.events()),
        "feeds": [[feed.url, feed.minutes] for feed in store.feeds],
        "additions": store.dictionary.additions(),
    }
    return json.loads(json.dumps(contents, default=vars))


def assert_migrated(store):
    assert read_contents(store) == EXPECTED_CONTENTS
    assert store.ingest([FLOOD_RECORD, PORT_RECORD]).unchanged == 2
    assert store.justify("They saw a skerry.", "They saw an island.").sentences[0].startswith("A skerry is")
    assert "zanthory" not in repr((list(store.changes()), list(store.jobs)))
    assert "flood" in next(store.events("Ravnby")).title


def find_files_containing(directory, word):
    """Return the files under `directory` whose lowercased bytes contain `word`.

    `word` must be short, because Neo4j stores strings as UTF-8 or Latin-1 and splits long ones into blocks.
    """
    return [path for path in directory.rglob("*") if path.is_file() and word.encode() in path.read_bytes().lower()]


@pytest.fixture(scope="module")
def migrated_server_and_store(tmp_path_factory):
    home_directory = tmp_path_factory.mktemp("released")
    with tarfile.open(RELEASED_STORE_DIRECTORY / "home.tar.xz") as archive:
        archive.extractall(home_directory, filter="data")
    with Server(home_directory, compare_in_background=False) as server, crossclaim.open(home_directory) as store:
        yield server, store


def test_released_store_migrates_completely(migrated_server_and_store):
    server, store = migrated_server_and_store
    assert_migrated(store)
    assert server.run_cypher("SHOW DATABASE neo4j YIELD defaultLanguage") == [["CYPHER 25"]]


@pytest.mark.parametrize("step_count", range(len(MIGRATIONS[5]) + 1))
def test_migration_interrupted_after_any_step_resumes_on_restart(migrated_server_and_store, monkeypatch, step_count):
    server, store = migrated_server_and_store
    server.run_cypher("MATCH (store:Store), (document:Document) SET store.version = 4 REMOVE document.url_key")
    with monkeypatch.context() as patch:
        patch.setitem(MIGRATIONS, 5, (*MIGRATIONS[5][:step_count], lambda _: 1 / 0))
        with pytest.raises(ZeroDivisionError):
            GraphStore.open_database(load_settings(**server.services))
    GraphStore.open_database(load_settings(**server.services)).close()
    assert server.run_cypher("MATCH (store:Store) RETURN store.version") == [[SCHEMA_VERSION]]
    assert store.ingest(FLOOD_RECORD).unchanged == 1


def test_purge_erases_only_deleted_documents_from_all_files(migrated_server_and_store, tmp_path):
    server, store = migrated_server_and_store
    url = "https://post.example/2024/the-quorvath-affair?utm_source=mail"
    texts = [
        f"The Quorvath affair cost {count} million, said the auditor, who called it a scandal." for count in (3, 4)
    ]
    store.ingest([{"url": url, "title": "Quorvath, the affair", "text": text} for text in texts])
    assert store.check("The Quorvath affair was a scandal.").evidence[0].document == url
    assert store.delete([url]) == 1
    assert [*store.changes()][-1].document == f"deleted-{hashlib.sha256(url.encode()).hexdigest()}"
    store.backup(backup_path := tmp_path / "backup")
    assert b"quorvath" not in gzip.decompress(backup_path.read_bytes()).lower()
    assert all(find_files_containing(server.home_paths.root, word) for word in ("quorvath", "zanthory"))

    changes = list(store.changes())
    result = run_cli(server.home_paths.root, "purge")
    assert result.returncode == 0, result.stderr
    assert [find_files_containing(server.home_paths.root, word) for word in ("quorvath", "zanthory")] == [[], []]
    assert find_files_containing(server.home_paths.root, "velmora")
    assert list(store.changes()) == changes
    assert_migrated(store)
    assert server.post_query("{ status { documents } }").json()["data"]["status"]["documents"] == len(
        EXPECTED_CONTENTS["documents"]
    )


def test_released_backup_restores_completely(migrated_server_and_store):
    server, store = migrated_server_and_store
    store.delete([document.id for document in store.documents()])
    store.dictionary.remove_glossary("sea")
    store.feeds.unwatch(EXPECTED_CONTENTS["feeds"][0][0])
    store.restore(RELEASED_STORE_DIRECTORY / "store.backup")
    assert_migrated(store)
    assert server.run_cypher("MATCH (store:Store) RETURN store.version") == [[SCHEMA_VERSION]]


@pytest.mark.parametrize(("was_moved", "expected"), [(False, "original"), (True, "copy")])
def test_interrupted_purge_leaves_one_complete_store(tmp_path, was_moved, expected):
    home_paths = HomePaths(tmp_path).create_directories()
    for directory, filename in (
        (home_paths.neo4j_directory, "original"),
        (home_paths.purge_paths.create_directories().neo4j_directory, "copy"),
    ):
        (directory / "data").mkdir()
        (directory / "data" / filename).touch()
    if was_moved:
        shutil.move(home_paths.neo4j_directory / "data", home_paths.purge_paths.root / "erased")
    purge.clean_up_purge(home_paths)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == [expected]
    assert (home_paths.neo4j_directory / "data" / expected).exists()


def test_purge_rejects_external_neo4j_server(tmp_path):
    result = run_cli(tmp_path, "purge", neo4j_uri="bolt://127.0.0.1:1")
    assert (result.returncode, "CROSSCLAIM_NEO4J_URI names another server" in result.stderr) == (1, True)
