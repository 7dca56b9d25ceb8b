from collections import Counter

import pytest

from crossclaim import BadInputError, NotFoundError
from crossclaim.client.responses import PAGE_INFO_FIELDS

NODE_SELECTION = "id place: start kind document text"


def test_overview_counts_match_document_list(store):
    store.ingest({"text": "This one has no date."})
    query = "query($ids: [ID!]) { overview(eventIds: $ids) { reports undated days { name reports } } }"
    all_documents, ferry_event_id = list(store.documents()), store.document("sample-ferry-en").event
    for event_ids, documents in (
        (None, all_documents),
        ([ferry_event_id], [document for document in all_documents if document.event == ferry_event_id]),
        ([], []),
    ):
        count_by_day = Counter(document.published[:10] for document in documents if document.published)
        assert store.query(query, ids=event_ids)["overview"] == {
            "reports": len(documents),
            "undated": len(documents) - count_by_day.total(),
            "days": [{"name": day, "reports": count_by_day[day]} for day in sorted(count_by_day)],
        }


@pytest.mark.parametrize(("order", "field"), [("LATEST", "end"), ("LARGEST", "documentCount")])
def test_ordered_events_paginate_completely(store, order, field):
    selection = f"nodes {{ id {field} }} {PAGE_INFO_FIELDS}"
    query = f"query($after: String) {{ events(order: {order}, first: 1, after: $after) {{ {selection} }} }}"
    events = [node for page in store._connection.iter_pages(query) for node in page["nodes"]]
    assert sorted(event["id"] for event in events) == [event.id for event in store.events()]
    assert [event[field] for event in events] == sorted((event[field] for event in events), reverse=True)


def test_counterparts_reject_unknown_id_and_too_many_ids(store):
    query = "query($ids: [ID!]!) { counterparts(documentIds: $ids) { kind } }"
    with pytest.raises(NotFoundError, match="'none'"):
        store.query(query, ids=["sample-ferry-en", "none"])
    with pytest.raises(BadInputError, match="At most 8"):
        store.query(query, ids=list("abcdefghi"))


def test_subgraph_fast_path_equals_fragment_query(store):
    edge_selection, event_id = (
        "kind source target relation nuclearity similarity",
        store.document("sample-ferry-en").event,
    )
    fast_path_result, fragment_result = (
        store.query(f"query($id: ID!) {{ event(id: $id) {{ subgraph {{ {selection} }} }} }}", id=event_id)
        for selection in (
            f"nodes {{ {NODE_SELECTION} }} edges {{ {edge_selection} }}",
            f"nodes {{ ... on Unit {{ {NODE_SELECTION} }} }} edges {{ ... on GraphEdge {{ {edge_selection} }} }}",
        )
    )
    assert fast_path_result == fragment_result
    assert {element["kind"] for elements in fast_path_result["event"]["subgraph"].values() for element in elements} == {
        "EDU",
        "SPAN",
        "RST",
        "LEXICAL",
    }
