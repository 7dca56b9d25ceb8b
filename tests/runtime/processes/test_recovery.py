"""Tests of backup restoration and crash recovery, on a second server with two workers and a Redis broker."""

import gzip
from dataclasses import replace

import psutil
import pytest

import crossclaim
from crossclaim import BadInputError
from tests.support.documents import CRASH_TEXTS
from tests.support.faults import RedisServer, ingest_with_kills, list_complete_documents
from tests.support.processes import Server, get_child_processes, has_exited, run_cli, wait_for_shutdown, wait_until

pytestmark = pytest.mark.integration

TREES_QUERY = "{ documents { nodes { id edus { start end } tree { first split stop nuclearity relation } } } }"
TOWNS = ("Arlen", "Brevik", "Cordu", "Dunmar")
TEMPLATES = ("The river flooded {} on Monday, and {} roads closed.", "A jury in {} jailed the forger for {} years.")
RECORDS = [
    {"id": f"r{index}{count}", "text": f"{TEMPLATES[index % 2].format(town, count)} People in {town} were dismayed."}
    for index, town in enumerate(TOWNS)
    for count in range(2, 8)
]


@pytest.fixture(scope="module")
def redis():
    with RedisServer() as redis_server:
        yield redis_server


@pytest.fixture(scope="module")
def second_server(tmp_path_factory, redis):
    settings = {"broker_url": redis.url, "workers": 2, "compare_in_background": False}
    with Server(tmp_path_factory.mktemp("second"), **settings) as server:
        yield server


def test_backup_of_running_store_restores_completely(server, store, second_server, tmp_path, site):
    store.ingest(
        [
            {"id": f"c{index}", "text": text, "event": f"e{index}", "source": "Wire"}
            for index, text in enumerate(CRASH_TEXTS)
        ]
    )
    store.ingest({"id": "c0", "text": CRASH_TEXTS[0] + " More follows.", "source": "Wire"})
    store.event("e0").merge("e1")
    store.event("e0").rename("The crash")
    store.event("e0").compare()
    (glossary_path := tmp_path / "sea.csv").write_text(
        "term,definition\nskerry,a small rocky island\nto kedge,to move a ship"
    )
    store.dictionary.add_glossary(glossary_path)
    store.feeds.watch(f"{site.url}/feed", 600)
    worker, backup_path = get_child_processes(server.home_paths.root)["workers"], tmp_path / "store.backup"

    def read_contents(client):
        event, justification = client.event("e1"), client.justify("They saw a skerry.", "They saw an island.")
        stored_data = (
            [client.document(document_id) for document_id in document_ids],
            client.versions("c0"),
            client.dictionary.additions(),
            justification,
        )
        return (
            *stored_data,
            event.details(),
            event.subgraph(),
            list(event.disagreements()),
            [feed.url for feed in client.feeds],
        )

    try:
        document_ids = [document.id for document in store.documents()]
        expected, last_change = read_contents(store), [*store.changes()][-1]
        wait_until(lambda: not store.status().uncompared and next(iter(store.feeds)).checked)
        worker.suspend()
        (job_id,) = store.ingest({"id": "pending", "text": "This one still waited."}, wait=False).jobs
        assert run_cli(server.home_paths.root, "backup", backup_path).returncode == 0
    finally:
        worker.resume()
        store.feeds.unwatch(f"{site.url}/feed")
        store.dictionary.remove_glossary("sea")

    with crossclaim.open(second_server.home_paths.root) as restored_store:
        (truncated_path := tmp_path / "cut").write_bytes(
            gzip.compress(gzip.decompress(backup_path.read_bytes())[:-30], 1)
        )
        with pytest.raises(BadInputError, match="not a whole"):
            restored_store.restore(truncated_path)
        assert (
            run_cli(
                tmp_path / "unused",
                "restore",
                backup_path,
                url=second_server.url,
                api_key=second_server.home_paths.api_key_file.read_text(),
            ).returncode
            == 0
        )
        assert read_contents(restored_store) == expected
        assert last_change in list(restored_store.changes())
        wait_until(lambda: restored_store.jobs.get(job_id).counts["added"])
        assert "Ferry" in next(restored_store.events("ferry accident")).title
        with pytest.raises(BadInputError, match="not empty"):
            restored_store.restore(backup_path)
        restored_store.feeds.unwatch(f"{site.url}/feed")


def test_killed_redis_workers_lose_no_documents_and_match_single_worker(store, second_server, redis):
    store.ingest(RECORDS)
    with crossclaim.open(second_server.home_paths.root) as multi_worker_store:
        (counts,) = ingest_with_kills(second_server, multi_worker_store, redis, RECORDS, kill_count=4)
        assert counts["added"] == len(RECORDS)
        assert [row for row in list_complete_documents(second_server) if row[0][0] == "r"] == [
            (record["id"], record["text"]) for record in RECORDS
        ]

        def collect_results(client):
            trees = [node for node in client.query(TREES_QUERY)["documents"]["nodes"] if node["id"][0] == "r"]
            documents = [
                replace(client.document(record["id"]), event="", fetched="", copy_of=None) for record in RECORDS
            ]
            return trees, documents, client.check("The river flooded Arlen.", documents=["r02", "r03", "r14"])

        assert collect_results(multi_worker_store) == collect_results(store)


def test_store_survives_supervisor_kill_and_shuts_down_after_last_client(second_server):
    initial_processes = get_child_processes(second_server.home_paths.root)
    with crossclaim.open(second_server.home_paths.root) as store:
        document_count = store.status().documents
        initial_processes["neo4j"].parent().kill()
        wait_until(lambda: all(map(has_exited, initial_processes.values())) or not psutil.LINUX)
        assert store.status().documents == document_count
        restarted_processes = get_child_processes(second_server.home_paths.root)
        second_server.stop_process()
    wait_for_shutdown(second_server.home_paths.root)
    assert all(map(has_exited, restarted_processes.values()))
