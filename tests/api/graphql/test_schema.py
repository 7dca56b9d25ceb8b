import pytest

import crossclaim
from crossclaim import BadInputError, NotFoundError
from tests.support.processes import wait_until

SUBGRAPH_QUERY = """query($id: ID!, $first: Int, $after: String) {
event(id: $id) { subgraph(first: $first, after: $after) {
    nodes { id kind document start end text } edges { kind source target relation nuclearity similarity }
    pageInfo { hasNextPage endCursor } } } }"""


@pytest.fixture
def ferry_event_id(store):
    return store.document("sample-ferry-en").event


def test_sample_clusters_into_three_events_with_detected_languages(store):
    assert sorted(event.languages for event in store.events()) == [
        ("ar", "en", "fr", "it"),
        ("de", "en", "es", "ru", "zh"),
        ("en", "hi", "pt"),
    ]


@pytest.mark.parametrize("search", ["Fährunglück", "渡轮", "selvik", 'ferry: "AND (aground/~'])
def test_event_search_is_cross_lingual_and_treats_operators_as_text(store, ferry_event_id, search):
    assert next(store.events(search)).id == ferry_event_id


def test_subgraph_has_complete_trees_and_cross_document_lexical_edges(store, ferry_event_id):
    graph = store.query(SUBGRAPH_QUERY, id=ferry_event_id)["event"]["subgraph"]
    nodes = {node["id"]: node for node in graph["nodes"]}
    edu_count = sum(node["kind"] == "EDU" for node in nodes.values())
    rst_edges = [edge for edge in graph["edges"] if edge["kind"] == "RST"]
    lexical_pairs = [
        (nodes[edge["source"]], nodes[edge["target"]]) for edge in graph["edges"] if edge["kind"] == "LEXICAL"
    ]
    assert (len(nodes), len(rst_edges)) == (2 * edu_count - 5, 2 * edu_count - 10)
    assert all(nodes[edge["target"]]["text"] in nodes[edge["source"]]["text"] for edge in rst_edges)
    assert all(source["document"] != target["document"] for source, target in lexical_pairs)
    assert any(
        "Береговая охрана" in source["text"] and "coast guard" in target["text"] for source, target in lexical_pairs
    )


def test_concatenated_subgraph_pages_equal_full_subgraph(store, ferry_event_id):
    nodes, edges, cursor = [], [], None
    for has_next_page in (True, True, False):
        page = store.query(SUBGRAPH_QUERY, id=ferry_event_id, first=2, after=cursor)["event"]["subgraph"]
        nodes, edges, cursor = nodes + page["nodes"], edges + page["edges"], page["pageInfo"]["endCursor"]
        assert page["pageInfo"]["hasNextPage"] is has_next_page
        assert {edge["target"] for edge in edges} <= {node["id"] for node in nodes}
    expected = store.query(SUBGRAPH_QUERY, id=ferry_event_id)["event"]["subgraph"]
    assert (nodes, edges) == (expected["nodes"], expected["edges"])


def test_connection_paginates_without_gaps_or_duplicates(store):
    query = "query($after: String) { documents(first: 5, after: $after) { edges { cursor node { id } } } }"
    document_ids, cursor = [], None
    while edges := store.query(query, after=cursor)["documents"]["edges"]:
        document_ids, cursor = document_ids + [edge["node"]["id"] for edge in edges], edges[-1]["cursor"]
    assert len(document_ids) == 12
    assert document_ids == sorted(set(document_ids))


def test_stored_tree_equals_parser_output(store, models):
    query = (
        '{ document(id: "sample-ferry-zh") { text edus { start end } tree { first split stop nuclearity relation } } }'
    )
    document = store.query(query)["document"]
    graph = models.analyze_text(document["text"])
    assert tuple((edu["start"], edu["end"]) for edu in document["edus"]) == graph.edus
    assert document["tree"] == [span._asdict() for span in graph.tree]


def test_evidence_offsets_index_stored_document_text(store, ferry_event_id):
    query = """query($ids: [ID!]) { check(claim: "The ferry had 212 passengers.", eventIds: $ids) {
        label evidence { start end text report { text } } } }"""
    verdict = store.query(query, ids=[ferry_event_id])["check"]
    assert verdict["label"] == "ENTAILMENT"
    assert verdict["evidence"]
    assert all(
        evidence["report"]["text"][evidence["start"] : evidence["end"]] == evidence["text"]
        for evidence in verdict["evidence"]
    )


def test_stored_and_inline_texts_give_same_verdict(store, ferry_event_id):
    claim = "Divers found a crack in the hull."
    texts = [document.text for document in store.documents() if document.event == ferry_event_id]
    expected = pytest.approx(crossclaim.check(claim, texts).probabilities, abs=1e-3)
    assert store.check(claim, events=[ferry_event_id]).probabilities == expected
    assert store.check(claim, texts=texts).probabilities == expected


def test_unscoped_check_retrieves_relevant_event(store):
    verdict = store.check("The tram drivers accepted a pay rise of 6 percent.")
    assert verdict.label == "entailment"
    assert verdict.evidence[0].document.startswith("sample-strike")


@pytest.mark.parametrize("claim", ["A volcano erupted in Iceland.", "The senate rejected the budget by 51 votes."])
def test_claim_without_evidence_in_store_is_neutral(store, claim):
    assert store.check(claim).label == "neutral"


def test_empty_scope_matches_no_documents(store):
    assert store.check("The ferry had 212 passengers.", events=[]).evidence == ()


@pytest.mark.parametrize("scope", ["events", "documents"])
def test_unknown_scope_id_raises_not_found(store, scope):
    with pytest.raises(NotFoundError, match="'nope'"):
        store.check("It rained.", **{scope: ["nope"]})


def test_job_lists_item_states_and_isolates_invalid_document(store):
    mutation = 'mutation { ingest(documents: [{id: "ok", text: "It rained all day."}, {text: "  "}]) { id } }'
    job_id = store.query(mutation)["ingest"]["id"]
    job_query = "query($id: ID!) { job(id: $id) { done items { documentId state cause } } }"
    wait_until(lambda: store.query(job_query, id=job_id)["job"]["done"])
    assert store.query(job_query, id=job_id)["job"]["items"] == [
        {"documentId": "ok", "state": "ADDED", "cause": None},
        {"documentId": None, "state": "FAILED", "cause": "text has no words"},
    ]


@pytest.mark.parametrize(
    ("query", "expected_message"),
    [
        ("{ events(first: -1) { nodes { id } } }", "must be from 0"),
        ('{ events(after: "?") { nodes { id } } }', "not a cursor"),
        ('{ check(claim: " ") { label } }', "claim has no words"),
        ("{ nonsense }", "Cannot query field"),
        ("{ events {", "Syntax Error"),
        ("{ events { nodes {" + " documents { nodes { event {" * 5 + " id" + " }" * 18, "exceeds maximum"),
        ("{" + "a {" * 3000, "nested too deeply"),
        (
            "{" + "".join(f'a{index}: check(claim: "a", texts: []) {{ label }}' for index in range(21)) + "}",
            "more than 250,000",
        ),
    ],
    ids=["first", "cursor", "claim", "field", "syntax", "depth", "nesting", "cost"],
)
def test_invalid_query_raises_bad_input_with_cause(store, query, expected_message):
    for _ in range(2):
        with pytest.raises(BadInputError, match=expected_message):
            store.query(query)


def test_repeated_query_uses_new_variables(store):
    query = "query($id: ID!) { document(id: $id) { language } }"
    for language in ("en", "de"):
        assert store.query(query, id=f"sample-ferry-{language}")["document"]["language"] == language
    with pytest.raises(BadInputError, match=r"Variable '\$id'"):
        store.query(query)
