from contextlib import closing
from types import SimpleNamespace

import pytest

from crossclaim.graphdb.store import GraphStore
from crossclaim.runtime.settings import load_settings
from crossclaim.usecases.ingestion.queue_processor import QueueProcessor
from crossclaim.usecases.ingestion.store_document import store_document
from tests.support.processes import get_child_processes, wait_until


@pytest.mark.parametrize(
    ("queue_priority", "is_long_running", "expected"), [(1, False, False), (-1, False, True), (1, True, True)]
)
def test_short_lived_process_runs_only_requested_comparisons(tx, models, queue_priority, is_long_running, expected):
    tx.run("CREATE (:Document {id: 'waiting', compare_turn: $turn})", turn=queue_priority).consume()
    store = SimpleNamespace(execute_read=lambda callback: callback(tx))
    assert QueueProcessor(store, models, lambda: is_long_running).has_pending_work() is expected


def test_item_exhausting_neo4j_memory_fails_and_next_item_is_stored(server, store, models, monkeypatch):
    def store_or_exhaust_memory(tx, lease, *arguments):
        if lease.document.id == "huge":
            tx.run(
                "UNWIND range(1, 1000000) AS number RETURN size(collect($text + number))", text="a" * 100_000
            ).consume()
        store_document(tx, lease, *arguments)

    monkeypatch.setattr("crossclaim.usecases.ingestion.queue_processor.store_document", store_or_exhaust_memory)
    worker = get_child_processes(server.home_paths.root)["workers"]
    wait_until(lambda: not store.status().uncompared)
    worker.suspend()
    try:
        (job_id,) = store.ingest(
            [{"id": document_id, "text": "It rained."} for document_id in ("huge", "next")], wait=False
        ).jobs
        with closing(GraphStore.open_database(load_settings(**server.services))) as graph_store:
            QueueProcessor(graph_store, models, lambda: False).process_queue("test", lambda: False)
    finally:
        worker.resume()
    failed_item, added_item = store.jobs.get(job_id).items
    assert (failed_item.state, "CROSSCLAIM_NEO4J_MEMORY_MB" in failed_item.cause, added_item.state) == (
        "failed",
        True,
        "added",
    )
