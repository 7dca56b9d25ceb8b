"""Integration tests of document versions, deletion, jobs and the change log."""

import hashlib
import json
import re

import pytest

from crossclaim.runtime.disk import get_low_disk_space_message
from crossclaim.runtime.settings import load_settings
from tests.support.documents import CRASH_TEXTS
from tests.support.processes import run_cli, wait_until

URL = "https://post.example/toll"
INJECTION_TEXTS = [
    "'\"}) DETACH DELETE n //",
    'a/b: "c" AND (d~ OR e*) \\',
    "<script>alert(1)</script> =1+1",
    "$id {0} %s \u202e\n#0-1",
]


def create_flood_record(death_count, **fields):
    return {"url": URL, "text": f"The quorvath flood killed {death_count} people.", **fields}


def test_update_keeps_previous_version_and_rejects_stale_records(store):
    store.ingest(
        [
            create_flood_record(3, fetched="2021-05-03T10:00Z"),
            create_flood_record(9, fetched="2021-05-03T14:00+02:00", published="2021-05-03"),
        ]
    )
    stale_records = [
        create_flood_record(5, fetched="2021-05-03T11:00Z"),
        create_flood_record(3),
        create_flood_record(1, published="2021-05-02"),
    ]
    result = store.ingest(stale_records)
    assert (result.unchanged, result.failed) == (0, 3)
    assert [re.search("' (.*); to apply", failure.cause)[1] for failure in result.failures] == [
        "was fetched later",
        "has replaced this one",
        "is dated later (2021-05-03)",
    ]
    document = store.document(URL)
    assert (document.text, document.fetched) == (create_flood_record(9)["text"], "2021-05-03T12:00:00+00:00")
    assert document.hash == hashlib.sha256(document.text.encode()).hexdigest()
    assert [version.text for version in store.versions(URL)] == [
        create_flood_record(count)["text"] for count in (3, 5, 1)
    ]
    assert store.ingest(create_flood_record(3), replace=True).updated == 1


def test_delete_removes_text_from_all_nodes(server, store):
    count_query = "MATCH (n) WHERE n:EDU|Span|Event|FormerEvent|Version RETURN count(n)"
    expected = server.run_cypher(count_query)
    store.ingest([create_flood_record(3), create_flood_record(9), {"id": URL, "text": "Another quorvath text."}])
    failed_job = next(iter(store.jobs))
    assert (failed_job.counts["failed"], store.delete([URL])) == (1, 1)
    assert store.jobs.retry(failed_job.id).counts["queued"] == 0
    all_properties = server.run_cypher("MATCH (n) WHERE NOT n:Synset|Lemma|Role RETURN properties(n)")
    assert "quorvath" not in repr(all_properties)
    assert server.run_cypher(count_query) == expected


def test_a_failed_item_can_be_retried_from_the_command_line(server, store):
    store.ingest({"id": "a", "text": "One.", "source": "X"})
    (job_id,) = store.ingest({"id": "a", "text": "Two.", "source": "Y", "url": URL}).jobs
    assert "belongs to a different text" in run_cli(server.home_paths.root, "job", "show", job_id).stdout
    store.ingest({"id": "a", "text": "One.", "source": "Y", "url": URL}, replace=True)
    assert run_cli(server.home_paths.root, "job", "retry", job_id).returncode == 0
    wait_until(lambda: not store.jobs.get(job_id).counts["queued"])
    # The text that was submitted later remains current, and the retried text is stored as a version.
    assert (store.document("a").text, [version.text for version in store.versions("a")]) == ("One.", ["Two."])


def test_change_log_resumes_from_any_cursor(server, store):
    *_, last_change = store.changes()
    store.ingest(
        [
            {"id": f"c{index}", "text": text, "event": f"e{index}"}
            for index, text in enumerate([CRASH_TEXTS[1], create_flood_record(7)["text"]])
        ]
    )
    for event_id in ("e0", "e1"):
        store.event(event_id).compare()
    store.event("e0").merge("e1")
    store.event("e0").compare()
    store.delete(["c1"])
    changes = list(store.changes(last_change.cursor))
    assert [(change.kind, change.event, change.document, change.other) for change in changes] == [
        ("added", "e0", "c0", None),
        ("added", "e1", "c1", None),
        ("merged", "e0", None, "e1"),
        ("disagreement", "e0", "c1", "c0"),
        ("deleted", "e0", "c1", None),
    ]
    output = run_cli(server.home_paths.root, "changes", "--since", changes[-2].cursor).stdout
    assert json.loads(output)["kind"] == "deleted"
    assert (
        store.query('{ changes(since: "99999999") { pageInfo { endCursor } } }')["changes"]["pageInfo"]["endCursor"]
        == "99999999"
    )


@pytest.mark.parametrize("text", INJECTION_TEXTS, ids=["cypher", "lucene", "html", "formats"])
def test_injection_text_in_any_field_is_stored_literally(store, text):
    fields = dict.fromkeys(("id", "text", "title", "source", "url", "event"), text)
    result = store.ingest([fields, *({**fields, name: "a\0"} for name in fields)])
    assert (result.added, [failure.cause.split()[0] for failure in result.failures]) == (1, list(fields))
    assert {getattr(store.document(text), name) for name in fields} == {text}
    assert store.event(text).rename(text).title == text
    assert [event.id for event in store.events(text, sources=[text])] == [text]
    assert store.check(text, events=[text]).claim == text


def test_ingest_pauses_when_free_disk_space_is_below_reserve(server):
    assert get_low_disk_space_message(load_settings(home=server.home_paths.root, disk_reserve_mb=1)) is None
    assert "disk is full" in get_low_disk_space_message(
        load_settings(home=server.home_paths.root, disk_reserve_mb=1 << 40)
    )
