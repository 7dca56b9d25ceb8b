"""Integration tests of event assignment, date inference, duplicates and user-supplied trees during ingest."""

import pytest

from crossclaim import BadInputError, NotFoundError
from crossclaim.domain.discourse.lexical_edges import MAX_LINKED_DOCUMENT_COUNT
from tests.domain.events.test_duplicates import GERMAN_TRANSLATION, ORIGINAL_TEXT

EARTHQUAKE_TEMPLATE = (
    "An earthquake of magnitude {} shook the town of Karsun in northern Teleria. Houses fell, and {} people died."
)


def create_record(document_id, text, **fields):
    return {"id": document_id, "text": text, **fields}


def get_event_ids(store, *document_ids):
    return [store.document(document_id).event for document_id in document_ids]


@pytest.mark.parametrize("use_dateline", [False, True])
def test_earthquakes_in_same_town_a_year_apart_are_separate_events(store, use_dateline):
    date_by_id = {"q1": "2023-04-02", "q2": "2024-04-02", "q3": "2023-04-03", "q4": "2024-04-03"}
    for document_id, day in date_by_id.items():
        text = EARTHQUAKE_TEMPLATE.format(6.1, 12)
        store.ingest(
            create_record(document_id, f"KARSUN, {day} - {text}")
            if use_dateline
            else create_record(document_id, text, published=day)
        )
    store.ingest(create_record("undated", EARTHQUAKE_TEMPLATE.format(6.1, 12)))
    first_id, second_id, *later_ids = get_event_ids(store, *date_by_id)
    assert first_id != second_id
    assert later_ids == [first_id, second_id]
    assert (store.document("q1").published_inferred, store.document("undated").published) == (use_dateline, None)
    assert (store.event(first_id).details().start, store.event(first_id).details().end) == ("2023-04-02", "2023-04-03")
    assert [event.id for event in store.event(first_id).follow_ups()] == [second_id]
    assert list(store.event(second_id).follow_ups()) == []


def test_later_document_merges_two_events_and_former_id_resolves(store):
    fire_text = (
        "Fire destroyed the Halden Mill in Brevik on Friday. Some 60 firefighters fought the flames at the mill."
    )
    arrest_text = (
        "Police in Brevik arrested Jonas Ekvall, 41, on Friday for arson. Ekvall had worked at the Halden Mill."
    )
    store.ingest([create_record("fire", fire_text), create_record("arrest", arrest_text)])
    original_ids = get_event_ids(store, "fire", "arrest")
    assert original_ids[0] != original_ids[1]
    store.ingest(
        [create_record("both", f"{fire_text} {arrest_text}"), create_record("again", f"{arrest_text} {fire_text}")]
    )
    (merged_id,) = set(get_event_ids(store, "fire", "arrest", "both", "again"))
    assert [store.event(event_id).details().id for event_id in original_ids] == [merged_id, merged_id]
    assert store.check("A mill burnt down.", events=original_ids).label == "entailment"
    former_id = next(event_id for event_id in original_ids if event_id != merged_id)
    assert store.query("query($id: ID!) { event(id: $id) { formerIds } }", id=merged_id)["event"]["formerIds"] == [
        former_id
    ]


def test_later_ingests_preserve_split_merge_and_rename(store):
    records = [
        create_record(f"q{count}", EARTHQUAKE_TEMPLATE.format(6.1, count), event="quake") for count in (3, 4)
    ] + [create_record("bus", ORIGINAL_TEXT, event="bus")]
    store.ingest(records)
    split_event = store.event("quake").split("q4")
    assert not any(edge["kind"] == "LEXICAL" for edge in store.event(split_event.id).subgraph()["edges"])
    assert store.event(split_event.id).merge("bus").document_count == 2
    store.event("bus").rename("Two things")

    assert store.ingest(records).unchanged == 3
    assert store.ingest([record | {"title": "New"} for record in records]).updated == 3
    store.ingest(
        [
            create_record("q5", EARTHQUAKE_TEMPLATE.format(6.1, 5)),
            create_record("bus2", GERMAN_TRANSLATION, event="bus"),
        ]
    )
    assert get_event_ids(store, "q3", "q4", "bus", "bus2") == ["quake", split_event.id, split_event.id, split_event.id]
    assert store.event(split_event.id).details().title == "Two things"


def test_merge_links_documents_of_both_events(store):
    store.ingest(
        [create_record("en", ORIGINAL_TEXT, event="one"), create_record("de", GERMAN_TRANSLATION, event="two")]
    )
    store.event("one").merge("two")
    assert sum(edge["kind"] == "LEXICAL" for edge in store.event("two").subgraph()["edges"]) >= 6


def test_event_title_survives_update_but_not_deletion_of_its_only_document(store):
    store.ingest([create_record("a", ORIGINAL_TEXT, source="Wire"), create_record("b", "It rained.", event="old")])
    event = store.event(store.document("a").event)
    event.merge("old")
    event.rename("Bus crash")
    store.delete(["b"])
    store.ingest(create_record("a", ORIGINAL_TEXT.replace("12", "14"), source="Wire"))
    assert store.event("old").details().title == "Bus crash"
    store.delete(["a"])
    with pytest.raises(NotFoundError):
        store.event("old").details()


@pytest.mark.parametrize(
    ("edit_event", "expected_error", "expected_message"),
    [
        (lambda event: event.merge("nope"), NotFoundError, "'nope'"),
        (lambda event: event.split("sample-museum-en"), BadInputError, "is not in the event"),
        (lambda event: event.split(*(document.id for document in event.documents())), BadInputError, "but not all"),
        (lambda event: event.rename("x" * 1001), BadInputError, "limit is 1,000"),
    ],
)
def test_invalid_event_edit_is_rejected_with_cause(store, edit_event, expected_error, expected_message):
    with pytest.raises(expected_error, match=expected_message):
        edit_event(store.event(store.document("sample-ferry-en").event))


def test_duplicates_reference_earliest_document_and_are_reassigned_on_delete(store):
    text_and_day_by_id = {
        "de": (GERMAN_TRANSLATION, 6),
        "late": (ORIGINAL_TEXT, 5),
        "first": (ORIGINAL_TEXT, 3),
        "changed": (ORIGINAL_TEXT.replace("12", "14"), 4),
    }
    store.ingest(
        [
            create_record(document_id, text, published=f"2021-05-0{day}")
            for document_id, (text, day) in text_and_day_by_id.items()
        ]
    )
    assert [store.document(document_id).copy_of for document_id in text_and_day_by_id] == ["first", "first", None, None]
    store.delete(["first"])
    assert [store.document(document_id).copy_of for document_id in ("de", "late")] == ["late", None]


def test_edu_degree_is_bounded_as_event_grows(store, server):
    store.ingest(
        [
            create_record(f"r{index:02}", "The bridge fell.", event="big", language="en")
            for index in range(MAX_LINKED_DOCUMENT_COUNT + 6)
        ]
    )
    degree_query = "MATCH (:Event {id: 'big'})<--()-[:HAS_UNIT]->(edu:EDU) RETURN COUNT { (edu)-[:LEXICAL]-() }"
    degrees = [degree for (degree,) in server.run_cypher(degree_query)]
    assert (min(degrees), max(degrees)) == (6, MAX_LINKED_DOCUMENT_COUNT)


def test_input_tree_is_stored_preserved_and_exported(store, tmp_path):
    tree = {"edus": [[0, 4], [4, 12], [13, 20]], "nodes": [[0, 2, 3, "SN", "query"], [0, 1, 2, "NN", "same-unit"]]}
    assert store.ingest(create_record("own", "Unbelievable or not?")).added == 1
    assert store.ingest(create_record("own", "Unbelievable or not?", rst=tree)).updated == 1
    assert store.ingest(create_record("own", "Unbelievable or not?", rst=tree)).unchanged == 1
    assert store.ingest(create_record("own", "Unbelievable or not?", title="Kept")).updated == 1
    (path := tmp_path / "own.rs3").write_text(store.rs3("own"))
    store.delete(["own"])
    assert store.ingest(path).added == 1
    document = store.query("{ documents { nodes { edus { text } tree { relation } } } }")["documents"]["nodes"][-1]
    assert [edu["text"] for edu in document["edus"]] == ["Unbe", "lievable", "or not?"]
    assert [node["relation"] for node in document["tree"]] == ["query", "same-unit"]
