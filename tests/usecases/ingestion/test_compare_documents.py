"""Integration tests of disagreements, corrections and similar but distinct events."""

import json

from tests.support.documents import CRASH_TEXTS, LANDSLIDE_TEXT_BY_DATE
from tests.support.processes import run_cli

PENDING_QUERY = "query($id: ID!) { event(id: $id) { pending } }"
LANDSLIDE_RECORDS = [
    {"id": day, "text": text, "published": day, "event": "slide", "source": "Wire"}
    for day, text in LANDSLIDE_TEXT_BY_DATE.items()
]


def test_event_lists_disagreements_and_casualty_counts(server, store):
    store.ingest([{"id": f"c{index}", "text": text, "event": "crash"} for index, text in enumerate(CRASH_TEXTS)])
    disagreements = list(store.event("crash").disagreements())
    assert store.query(PENDING_QUERY, id="crash")["event"]["pending"] == 0
    assert [disagreement.about for disagreement in disagreements] == ["deaths"] * 3
    for quote in (
        statement.passage for disagreement in disagreements for statement in (disagreement.one, disagreement.other)
    ):
        assert store.document(quote.document).text[quote.start : quote.end] == quote.text
    assert {edge.kind for edge in store.event("crash").statement_edges()} == {"contradicts"}
    output = run_cli(server.home_paths.root, "event", "figures", "crash", "--json").stdout
    assert [count["value"] for count in json.loads(output)["counts"]] == [19, 31, 44]
    assert "Disputed: deaths" in run_cli(server.home_paths.root, "event", "disagreements", "crash").stdout

    store.delete(["c1"])
    assert len(list(store.event("crash").disagreements())) == 1


def test_merge_compares_documents_of_both_events(store):
    store.ingest(
        [{"id": f"c{index}", "text": text, "event": f"crash{index}"} for index, text in enumerate(CRASH_TEXTS)]
    )
    for event_id in ("crash0", "crash1"):
        store.event(event_id).compare()
    store.event("crash1").merge("crash0")
    assert [disagreement.pairs for disagreement in store.event("crash1").disagreements()] == [1, 1, 1]


def test_querying_event_prioritizes_its_comparisons(server, store):
    store.ingest(LANDSLIDE_RECORDS)
    store.event("slide").compare()
    lease_query = """MATCH (:Event {id: 'slide'})<--(d:Document)
              SET d.compare_turn = d.serial, d.compare_expires = timestamp() + 60000"""
    server.run_cypher(lease_query)
    assert store.query(PENDING_QUERY, id="slide")["event"]["pending"] == 3
    store.query('{ event(id: "slide") { disagreements { nodes { kind } } } }')
    assert server.run_cypher("MATCH (d:Document) WHERE d.compare_turn < 0 RETURN count(d)") == [[3]]


def test_as_of_restricts_check_to_documents_published_by_then(store):
    store.ingest([*LANDSLIDE_RECORDS, {"id": "undated", "text": "Roads near Maruk are closed.", "event": "slide"}])
    claim = "Seven people died in the landslide at Maruk."
    current_verdict, past_verdict = (store.check(claim, events=["slide"], as_of=day) for day in (None, "2021-05-04"))
    assert (current_verdict.label, past_verdict.label, past_verdict.undated) == ("contradiction", "entailment", 1)
    assert [stance.document for stance in current_verdict.stances if stance.superseded] == ["2021-05-04"]
    assert store.check(claim, documents=list(LANDSLIDE_TEXT_BY_DATE), as_of="2021-05-04T12:00Z").label == "entailment"
    assert store.check(claim, as_of="2021-05-01").evidence == ()


def test_unscoped_check_gives_verdict_per_event_and_does_not_mix_evidence(store):
    text_by_date = {
        "2019-04-02": "An earthquake struck Karsun on Tuesday. It killed 12 people.",
        "2022-09-08": "An earthquake struck Karsun on Thursday. It killed 30 people and destroyed the lighthouse.",
    }
    store.ingest([{"id": day, "text": text, "published": day} for day, text in text_by_date.items()])
    first_event_id, second_event_id = (store.document(day).event for day in text_by_date)
    verdict = store.check("An earthquake in Karsun killed 12 people.")
    assert (verdict.label, verdict.disputed) == ("entailment", False)
    assert [(event_verdict.event, event_verdict.label) for event_verdict in verdict.events] == [
        (first_event_id, "entailment"),
        (second_event_id, "contradiction"),
    ]
    compound_verdict = store.check("An earthquake in Karsun killed 12 people and destroyed the lighthouse.")
    assert compound_verdict.label != "entailment"
    assert len({evidence.document for evidence in compound_verdict.evidence}) == 1


def test_unscoped_check_of_unrelated_claim_is_neutral(store):
    verdict = store.check("The bridge fell on Monday.")
    assert (verdict.label, verdict.evidence) == ("neutral", ())
    assert store.check("The ferry ran aground on Monday.").label == "contradiction"
