import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from crossclaim import BadInputError, NotFoundError
from crossclaim.api.graphql.context import Context
from crossclaim.api.graphql.schema import schema
from crossclaim.api.server.services import Services
from crossclaim.cli.commands.demo import SAMPLE_PATH
from crossclaim.graphdb.store import GraphStore
from crossclaim.runtime.settings import load_settings

FLOOD_TEXT_BY_SOURCE = {
    "Post": "The river flooded the old town of Belmar on 2 June. The mayor said that 400 homes were evacuated.",
    "Radio": "Der Fluss hat die Altstadt von Belmar überflutet. 400 Häuser wurden evakuiert.",
    "Blog": "Floods hit Belmar's old town because a dyke broke. A zookeeper carried two penguins to safety.",
}
SPAN_SELECTION = "{ document start end }"
SELECTION_BY_LIST_FIELD = {
    "events": "id",
    'events(search: "ferry passengers")': "id",
    "documents": "id",
    'passages(search: "ferry passengers")': "document start",
    "event.documents": "id",
    "event.attributions": f"speaker {SPAN_SELECTION} statement {SPAN_SELECTION}",
    "event.reasons": f"nucleus {SPAN_SELECTION} satellite {SPAN_SELECTION}",
    "event.timeline": f"passage {SPAN_SELECTION}",
    "event.summary": f"passage {SPAN_SELECTION}",
    "event.exclusives": f"passage {SPAN_SELECTION}",
    "event.subgraph": "id",
}


@pytest.fixture
def flood_event(store):
    records = [
        {"id": source, "source": source, "text": text, "event": "flood"}
        for source, text in FLOOD_TEXT_BY_SOURCE.items()
    ]
    store.ingest([records[0] | {"published": "2022-06-03T23:30-05:00"}, *records[1:]])
    return store.event("flood")


@pytest.fixture
def ferry_event(store):
    return store.event(store.document("sample-ferry-en").event)


def test_attributions_reasons_and_timeline_quote_source_text(flood_event):
    (attribution,) = flood_event.attributions(languages=["en"])
    assert (attribution.speaker.text, attribution.statement.text) == (
        "The mayor said",
        "that 400 homes were evacuated.",
    )
    assert FLOOD_TEXT_BY_SOURCE["Post"][attribution.passage.start : attribution.passage.end] == attribution.passage.text
    (reason,) = flood_event.reasons(sources=["Blog"])
    assert (reason.nucleus.text, reason.satellite.text) == ("Floods hit Belmar's old town", "because a dyke broke.")
    first_entry = next(flood_event.timeline())
    assert (first_entry.date, first_entry.stated, first_entry.passage.document) == ("2022-06-02", True, "Post")


def test_summary_has_shared_statements_and_exclusives_have_single_source_ones(flood_event):
    flood_point, evacuation_point = flood_event.summary()
    assert (flood_point.sources, evacuation_point.sources, len(flood_point.echoes)) == (3, 2, 2)
    assert "Belmar" in flood_point.nucleus.text
    assert "400" in evacuation_point.passage.text
    assert [point.passage.text for point in flood_event.exclusives()] == ["A zookeeper carried two penguins to safety."]
    assert list(flood_event.summary(sources=[])) == []


def test_date_filter_uses_document_local_date_and_counts_undated(store, flood_event):
    date_filter = {"since": "2022-06-03", "until": "2022-06-03"}
    for results in (
        store.events(**date_filter),
        store.events("flood", **date_filter),
        store.documents(**date_filter),
        flood_event.documents(**date_filter),
    ):
        assert (len(list(results)), results.undated) == (1, 2)
    assert {quote.document for quote in store.passages("Hochwasser in der Altstadt", **date_filter)} == {"Post"}
    assert (store.documents(sources=["Blog"], **date_filter).undated, store.documents().undated) == (1, 0)


def test_check_uses_only_documents_matching_filter(store, flood_event):
    claim = "A zookeeper saved two penguins."
    assert store.check(claim, sources=["Blog"]).label == "entailment"
    for scope in ({}, {"events": ["flood"]}):
        verdict = store.check(claim, until="2023-01-01", **scope)
        assert (verdict.label, verdict.undated, verdict.sentences[0].text) == ("neutral", 2, claim)


def test_passage_search_is_cross_lingual_and_filtered(store):
    assert "береговая охрана" in next(store.passages("coast guard rescue", languages=["ru"])).text.lower()


def test_subgraph_filtered_by_relation_and_nuclearity_has_only_matching_edges(ferry_event):
    full_graph, subgraph = (
        ferry_event.subgraph(),
        ferry_event.subgraph(relations=["attribution", "causal"], nuclearity="S"),
    )
    rst_edges = [
        edge
        for edge in full_graph["edges"]
        if edge["relation"] in ("attribution", "causal") and edge["nuclearity"] == "S"
    ]
    endpoint_ids = {edge[key] for edge in rst_edges for key in ("source", "target")}
    lexical_edges = [
        edge
        for edge in full_graph["edges"]
        if edge["kind"] == "LEXICAL" and {edge["source"], edge["target"]} <= endpoint_ids
    ]
    assert rst_edges
    assert {node["id"] for node in subgraph["nodes"]} == endpoint_ids
    assert sorted(map(str, subgraph["edges"])) == sorted(map(str, rst_edges + lexical_edges))


def test_subgraph_filtered_by_language_has_no_dangling_edges(ferry_event):
    subgraph = ferry_event.subgraph(languages=["es", "ru"])
    assert {node["document"] for node in subgraph["nodes"]} == {"sample-ferry-es", "sample-ferry-ru"}
    assert {edge["target"] for edge in subgraph["edges"]} <= {node["id"] for node in subgraph["nodes"]}


@pytest.mark.parametrize("depth", [0, 1, 3])
def test_subgraph_around_edu_equals_breadth_first_traversal(ferry_event, depth):
    pairs = [{edge["source"], edge["target"]} for edge in ferry_event.subgraph()["edges"]]
    visited_ids = {"sample-ferry-en#1-2"}
    for _ in range(depth):
        visited_ids = visited_ids.union(*(pair for pair in pairs if pair & visited_ids))
    assert {
        node["id"] for node in ferry_event.subgraph(around="sample-ferry-en#1-2", depth=depth)["nodes"]
    } == visited_ids


@pytest.mark.parametrize(
    ("arguments", "expected_error", "expected_message"),
    [
        ({"relations": ["whim"]}, BadInputError, "not a relation"),
        ({"around": "sample-ferry-en#900-901"}, NotFoundError, "No unit"),
        ({"around": "sample-ferry-en#0-1", "depth": 9}, BadInputError, "from 0 to 8"),
        ({"since": "03/04/2024"}, BadInputError, "ISO 8601"),
        ({"since": "2024-03-05", "until": "2024-03-04"}, BadInputError, "is after"),
        ({"language": "en"}, BadInputError, "language"),
    ],
)
def test_invalid_subgraph_argument_is_rejected_with_cause(ferry_event, arguments, expected_error, expected_message):
    with pytest.raises(expected_error, match=expected_message):
        ferry_event.subgraph(**arguments)


def test_pagination_has_no_gaps_or_duplicates_during_ingest(store, ferry_event):
    def fetch_page(list_field, first, after=None):
        field, _, search_argument = list_field.removeprefix("event.").removesuffix(")").partition("(")
        selection = f"{field}({search_argument} first: {first}, after: {json.dumps(after)})"
        selection += f"{{ nodes {{ {SELECTION_BY_LIST_FIELD[list_field]} }} pageInfo {{ hasNextPage endCursor }} }}"
        is_event_field = list_field.startswith("event.")
        response = store.query(
            f'{{ event(id: "{ferry_event.id}") {{ {selection} }} }}' if is_event_field else f"{{ {selection} }}"
        )
        return (response["event"] if is_event_field else response)[field]

    texts = [json.loads(line)["text"] for line in SAMPLE_PATH.read_text("utf-8").splitlines()]
    new_records = [
        {"id": f"{prefix}{index}", "text": f"{text}\nFerry passengers said that they waited {index} hours."}
        | ({"event": ferry_event.id} if index % 2 else {})
        for prefix in "az"
        for index, text in enumerate(texts)
    ]
    expected = {list_field: fetch_page(list_field, 1000)["nodes"] for list_field in SELECTION_BY_LIST_FIELD}
    pages_by_field = {list_field: [fetch_page(list_field, 1)] for list_field in SELECTION_BY_LIST_FIELD}
    store.ingest(new_records[::6] + new_records[1:2])
    with ThreadPoolExecutor(1) as executor:
        ingest_future = executor.submit(store.ingest, new_records)
        for list_field, pages in pages_by_field.items():
            while pages[-1]["pageInfo"]["hasNextPage"]:
                pages.append(fetch_page(list_field, 2, pages[-1]["pageInfo"]["endCursor"]))
    assert ingest_future.result().failed == 0
    assert all(expected.values())
    assert {
        list_field: [node for page in pages for node in page["nodes"]] for list_field, pages in pages_by_field.items()
    } == expected


def test_database_call_count_is_independent_of_item_count(server, store, models, monkeypatch):
    query = """query($first: Int) { events(first: $first) { nodes {
        formerIds followUps { nodes { id } } subgraph { nodes { id } definitions { unit } }
        documents(first: $first) { nodes { event { title } edus { text } tree { first } rs3 } }
        timeline { nodes { passage { report { source } } } } summary { nodes { echoes { report { id } } } }
        attributions { nodes { speaker { report { id } } } } reasons { undated } exclusives { undated }
    } } }"""
    graph_store, calls = GraphStore.open_database(load_settings(**server.services)), []
    services, original_read = Services(graph_store, models, lambda: None, server.home_paths), graph_store.execute_read
    services.checker.dictionary.get_justifier()
    monkeypatch.setattr(
        graph_store, "execute_read", lambda callback, *args: calls.append(callback) or original_read(callback, *args)
    )
    store.ingest(
        [{"id": f"n{index}", "text": f"It rained for {index} days.", "event": f"e{index}"} for index in range(20)]
    )
    result = asyncio.run(
        schema.execute(query, {"first": 100}, Context(services, is_disconnected=None, is_read_only=False))
    )
    graph_store.close()
    assert (result.errors, len(result.data["events"]["nodes"])) == (None, 23)
    assert len(calls) <= 14
