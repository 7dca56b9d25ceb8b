import subprocess

from tests.support.processes import CLI_COMMAND, build_environment, get_child_processes, wait_until


def test_additional_worker_replaces_suspended_worker_and_exits_on_sigterm(server, store):
    suspended_worker = get_child_processes(server.home_paths.root)["workers"]
    additional_worker = subprocess.Popen([*CLI_COMMAND, "worker"], env=build_environment(server.home_paths.root))
    suspended_worker.suspend()
    try:
        assert store.ingest({"text": "A second worker parsed this report."}).added == 1
    finally:
        suspended_worker.resume()
        additional_worker.terminate()
    assert additional_worker.wait(60) == 0


def test_long_document_does_not_block_short_document(server, store):
    text = " ".join(f"The council approved plan {count}, because the mayor had asked for it." for count in range(800))
    (job_id,) = store.ingest({"id": "long", "text": text}, wait=False).jobs
    wait_until(lambda: server.run_cypher("MATCH (item:Item {document: 'long'}) WHERE item.holder IS NOT NULL RETURN 1"))
    assert store.ingest({"id": "short", "text": "The bridge fell."}).added == 1
    wait_until(lambda: store.jobs.get(job_id).counts["added"])
    assert [change.document for change in store.changes() if change.kind == "added"][-2:] == ["short", "long"]
