"""Time the GraphQL query for an event's subgraph against direct Cypher queries for the same rows."""

from functools import partial
from pathlib import Path

import neo4j

from benchmarks.harness.corpus import start_news_server
from benchmarks.harness.timing import compare_medians, print_metrics

EVENT_DOCUMENT_COUNTS = (3, 26, 52)
REPEAT_COUNT = 10
SUBGRAPH_QUERY = """query($id: ID!) { event(id: $id) { subgraph(first: 1000) {
    nodes { id kind document start end } edges { kind source target relation nuclearity similarity }
} } }"""
_MATCH_UNITS = "MATCH (:Event {id: $id})<-[:REPORTS]-(d)-[:HAS_UNIT]->(unit)"
_UNIT_ID_TEMPLATE = "{0}.id + '#' + {1}.first + '-' + {1}.stop"
CYPHER_QUERIES = (
    f"{_MATCH_UNITS} RETURN {_UNIT_ID_TEMPLATE.format('d', 'unit')}, labels(unit)[0], d.id, unit.start, unit.end",
    f"""{_MATCH_UNITS}-[edge:RST|LEXICAL]->(other)<-[:HAS_UNIT]-(other_document) RETURN type(edge),
        {_UNIT_ID_TEMPLATE.format("d", "unit")}, {_UNIT_ID_TEMPLATE.format("other_document", "other")},
        edge.relation, edge.nuclearity, edge.similarity""",
)


def main(data_directory: Path, work_directory: Path) -> None:
    with start_news_server(data_directory, work_directory) as (server, store):
        service_settings, events = server.services, list(store.events())
        auth = ("neo4j", service_settings["neo4j_password"])
        with neo4j.GraphDatabase.driver(service_settings["neo4j_uri"], auth=auth) as driver:

            def run_cypher_queries(event_id: str) -> list[list[object]]:
                with driver.session(database="neo4j") as session:
                    return [session.run(query, id=event_id).values() for query in CYPHER_QUERIES]

            for document_count in EVENT_DOCUMENT_COUNTS[::-1]:
                event = min(events, key=lambda candidate: abs(candidate.document_count - document_count))
                workloads = partial(store.query, SUBGRAPH_QUERY, id=event.id), partial(run_cypher_queries, event.id)
                row_counts = [len(rows) for rows in workloads[0]()["event"]["subgraph"].values()]
                if row_counts != [len(rows) for rows in workloads[1]()]:
                    raise SystemExit("GraphQL and Cypher returned different row counts.")
                # Warm-up.
                compare_medians([workloads] * REPEAT_COUNT)
                timings = compare_medians([workloads] * REPEAT_COUNT)
                print_metrics(subgraph=event.document_count, rows=sum(row_counts), **timings)
