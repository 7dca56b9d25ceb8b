import json

import pytest
import rdflib

from crossclaim import BadInputError, NotFoundError
from crossclaim.ingest.export.turtle import PREFIXES
from tests.support.processes import get_child_processes, run_cli, wait_until

PATHS_QUERY = (
    "query($s: String!, $t: String!) { definitionPaths(source: $s, target: $t) { sentences steps { approximate } } }"
)
NODE_COUNT_QUERY = "MATCH (node) WHERE node:Lemma OR node:Synset OR node:Role OR node:Glossary RETURN count(node)"


def get_path_sentences(store, source, target):
    return [path["sentences"] for path in store.query(PATHS_QUERY, s=source, t=target)["definitionPaths"]]


def test_unknown_word_returns_no_paths_and_a_note(server):
    response = server.post_query(PATHS_QUERY, s="blorfex", t="dog").json()
    assert response == {
        "data": {"definitionPaths": []},
        "extensions": {"notes": ["“blorfex” is not in the dictionary."]},
    }


def test_glossary_is_labeled_traversed_and_fully_removed(server, store, tmp_path):
    initial_counts = server.run_cypher(NODE_COUNT_QUERY)
    (path := tmp_path / "jargon.csv").write_text(
        'term,definition\nquadbot,A small aircraft used for inspecting bridges\nzorb rig,"a quadbot with a ""lamp"""\n'
    )
    assert run_cli(server.home_paths.root, "dictionary", "add-glossary", path).stdout == "glossary jargon: 2 entries\n"
    assert server.home_paths.custom_entries_marker.exists()
    assert get_path_sentences(store, "quadbots", "aircraft")[0] == ["A quadbot is a kind of aircraft."]
    assert get_path_sentences(store, "quadbot", "bridge") == [
        ["A quadbot is a small aircraft used for inspecting bridges."]
    ]
    justification = store.justify("The city bought a zorb rig.", "The city bought an aircraft.")
    assert justification.sentences == ("A zorb rig is a kind of quadbot.", "A quadbot is a kind of aircraft.")

    assert store.dictionary.add_glossary(path).size == 2
    path.write_text("term,definition\nhexbot,a large drone\n")
    with pytest.raises(BadInputError, match="has other terms"):
        store.dictionary.add_glossary(path)
    store.dictionary.remove_glossary("jargon")
    assert get_path_sentences(store, "quadbot", "aircraft") == []
    assert server.run_cypher("MATCH (lemma:Lemma {text: 'quadbot'}) RETURN lemma") == []
    # Lemma nodes that belong to WordNet remain, because loading WordNet uses them.
    assert server.run_cypher(NODE_COUNT_QUERY)[0][0] - initial_counts[0][0] <= 6
    assert not server.home_paths.custom_entries_marker.exists()
    with pytest.raises(NotFoundError):
        store.dictionary.remove_glossary("jargon")


def test_added_wordnet_makes_translation_step_exact(store, tmp_path):
    (path := tmp_path / "deu.tab").write_text("# Ours\tdeu\t\tCC0\n02084071-n\tdeu:lemma\tHund\n")
    store.dictionary.add_wordnet(path)
    try:
        justification = store.justify(
            "Die Polizei hat gestern zwei Hunde aus dem Fluss gerettet.", "Police rescued two dogs."
        )
    finally:
        store.dictionary.remove_wordnet("de")
    (step,) = next(path for path in justification.paths if path.target.text == "dogs").steps
    assert (step.sentence, step.synset, step.approximate) == ("“Hunde” translates as “dog”.", "02084071-n", False)


def test_justify_batch_prints_one_json_line_per_pair(server, tmp_path):
    pairs = [
        {"id": 1, "documents": [{"text": "A terrier barked."}], "hypothesis": "A dog barked."},
        {"id": 2, "hypothesis": "Yes."},
    ]
    (batch_path := tmp_path / "pairs.jsonl").write_text("\n".join(map(json.dumps, pairs)))
    entailed_result, empty_result = map(
        json.loads, run_cli(server.home_paths.root, "justify", "--batch", batch_path).stdout.splitlines()
    )
    assert (entailed_result["label"], entailed_result["justification"][0]) == (
        "entailment",
        "A terrier is a kind of hunting dog.",
    )
    assert empty_result == {"id": 2, "label": "not_entailment", "justification": [], "reason": "The text is empty."}


@pytest.fixture(scope="module")
def loaded_dictionary(server):
    """Load the dictionary, and kill the API process partway. The load must resume without another request.

    A document is ingested during the load.
    """

    def get_progress():
        return server.run_cypher("MATCH (node:Dictionary) RETURN node.done, node.total")[0]

    server.post_query("mutation { loadDictionary }")
    wait_until(lambda: (get_progress()[0] or 0) > 18)
    get_child_processes(server.home_paths.root)["api"].kill()
    response = server.post_query('mutation { ingest(documents: [{id: "during", text: "It rained."}]) { id } }').json()
    wait_until(lambda: server.run_cypher("MATCH (:Document {id: 'during'}) RETURN 1"))
    done_count, total_count = get_progress()
    assert done_count < total_count, response
    server.post_query('mutation { deleteDocuments(ids: ["during"]) }')
    wait_until(lambda: get_progress()[0] == total_count, timeout_seconds=600, poll_interval_seconds=1)


def test_interrupted_load_resumes_on_restart_without_duplicates(server, loaded_dictionary):
    # WordNet 3.0's published counts of synsets and of word-sense pairs.
    assert server.run_cypher("MATCH (node:Synset) RETURN count(node)") == [[117_659]]
    assert server.run_cypher("MATCH ()-[sense:SENSE]->() RETURN count(sense)") == [[206_941]]


def test_definition_graph_matches_paper_schema(server, loaded_dictionary):
    query = """MATCH (:Lemma {id: 'camera.n'})-[:SENSE]->()-[:HAS_SUPERTYPE]->(supertype)-[:HAS_PURPOSE]->(purpose),
               (purpose)-[:HEAD_WORD]->(:Lemma {text: 'photograph'}) RETURN supertype.text, purpose.text"""
    assert server.run_cypher(query) == [["equipment", "for taking photographs"]]


def test_synsets_are_queried_and_exported_as_turtle(store, loaded_dictionary):
    query = '{ synsets(word: "Camera", first: 1) { nodes { id turtle roles { role text parent } } } }'
    (camera,) = store.query(query)["synsets"]["nodes"]
    assert camera["roles"][1] == {"role": "purpose", "text": "for taking photographs", "parent": 0}
    graph = rdflib.Graph().parse(data=PREFIXES + camera["turtle"], format="turtle")
    rows = graph.query("SELECT ?p { ?s dsr:has_supertype/dsr:has_purpose ?p }", initNs={"dsr": "urn:crossclaim:role:"})
    assert [str(row.p) for row in rows] == ["for taking photographs"]
    turtle_chunks = store.dictionary.turtle()
    assert len(rdflib.Graph().parse(data="".join(next(turtle_chunks) for _ in range(1500)), format="turtle")) > 4500


def test_event_subgraph_includes_word_definitions(store, loaded_dictionary):
    query = """query($id: ID!) { event(id: $id) { subgraph {
        nodes { id text } definitions { unit word { text } synset { gloss } } } } }"""
    graph = store.query(query, id=store.document("sample-ferry-en").event)["event"]["subgraph"]
    text_by_id = {node["id"]: node["text"] for node in graph["nodes"]}
    assert all(definition["word"]["text"] in text_by_id[definition["unit"]] for definition in graph["definitions"])
    assert any(
        definition["word"]["text"] == "ferry" and "boat" in definition["synset"]["gloss"]
        for definition in graph["definitions"]
    )
