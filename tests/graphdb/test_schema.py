from concurrent.futures import ThreadPoolExecutor

import pytest

from crossclaim import UnavailableError
from crossclaim.graphdb.schema import SCHEMA_VERSION, require_server_version
from crossclaim.graphdb.store import GraphStore
from crossclaim.runtime.downloads.pretrained import ENCODER
from crossclaim.runtime.settings import load_settings
from tests.support.processes import wait_until

STORE_STATE_QUERY = "MATCH (store:Store) RETURN store.version, store.encoder"


@pytest.fixture
def reopen_store(server):
    """A function that sets properties on the Store node and reopens the store. Teardown restores the state."""

    def reopen_with_state(**state):
        server.run_cypher("MATCH (store:Store) SET store += $state", state=state)
        GraphStore.open_database(load_settings(**server.services)).close()

    yield reopen_with_state
    reopen_with_state(version=SCHEMA_VERSION, encoder=ENCODER.name)


def test_interrupted_migrations_rerun_on_open(server, store, reopen_store):
    reopen_store(version=4)
    assert server.run_cypher(STORE_STATE_QUERY) == [[SCHEMA_VERSION, ENCODER.name]]
    assert len(list(store.documents())) == 12


def test_concurrent_migrations_are_serialized(server, reopen_store, caplog):
    for (constraint_name,) in server.run_cypher(
        "SHOW CONSTRAINTS YIELD name WHERE name IN ['job_id', 'event_id', 'wordnet_id']"
    ):
        server.run_cypher(f"DROP CONSTRAINT {constraint_name}")
    ((properties,),) = server.run_cypher(
        "MATCH (store:Store) WITH store, properties(store) AS all DELETE store RETURN all"
    )
    with ThreadPoolExecutor(3) as executor:
        list(executor.map(lambda _: GraphStore.open_database(load_settings(**server.services)).close(), range(3)))
    reopen_store(**properties)
    assert server.run_cypher("SHOW INDEXES YIELD state RETURN DISTINCT state") == [["ONLINE"]]
    assert server.run_cypher("SHOW CONSTRAINTS YIELD name RETURN count(name)") == [[14]]
    assert "deadlock" not in caplog.text.lower()


@pytest.mark.parametrize(("version", "expected_message"), [(99, "Upgrade Crossclaim"), (2, "never released")])
def test_unsupported_schema_version_is_rejected(reopen_store, version, expected_message):
    with pytest.raises(UnavailableError, match=f"schema version {version}.*{expected_message}"):
        reopen_store(version=version)


@pytest.mark.parametrize("version", ["5.26.30", "2025.12.1", "2026.09.0"])
def test_old_neo4j_is_rejected_with_actual_and_required_versions(version):
    with pytest.raises(UnavailableError, match=rf"is Neo4j {version}, and this release needs 2026\.10"):
        require_server_version(f"Neo4j/{version}")


def test_encoder_mismatch_blocks_vector_operations_until_reindex(server, store, reopen_store):
    tree = {"edus": [[0, 4], [4, 12]], "nodes": [[0, 1, 2, "NN", "same-unit"]]}
    store.ingest({"id": "own", "text": "Unbelievable", "rst": tree})
    event = store.event(store.document("sample-ferry-en").event)

    def get_edge_endpoints():
        return {frozenset((edge["source"], edge["target"])) for edge in event.subgraph()["edges"]}

    expected = list(store.documents()), get_edge_endpoints(), store.rs3("own")
    server.run_cypher("""MATCH (d:Document) WHERE d.id = 'own' OR d.id STARTS WITH 'sample-ferry'
                     SET d.analysed_by = 'another+' + split(d.analysed_by, '+')[1]""")
    reopen_store(encoder="another")
    for operation in (
        lambda: store.check("A ferry sank."),
        lambda: store.events("ferry"),
        lambda: store.ingest({"text": "Hi"}),
    ):
        with pytest.raises(UnavailableError, match="vectors come from another"):
            operation()
    assert store.reindex() == 6
    assert (
        [store.document(document.id) for document in expected[0]],
        get_edge_endpoints(),
        store.rs3("own"),
    ) == expected
    wait_until(lambda: not store.status().queued)
    assert store.check("A ferry ran aground.").label == "entailment"
