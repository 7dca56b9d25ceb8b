"""Time the same requests, interleaved, on stores of 40,000 and of 4,000 synthetic documents."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.harness.corpus import start_server
from benchmarks.harness.synthetic_store import load_templates, populate_store
from benchmarks.harness.timing import compare_medians, print_metrics, sample_memory
from benchmarks.subgraph import SUBGRAPH_QUERY
from crossclaim.client.store import Store
from crossclaim.domain.discourse.passages import get_passages
from crossclaim.training.corpora import read_records
from tests.support.processes import Server

DOCUMENT_COUNTS = (40_000, 4_000)
WARMUP_COUNT = 15
REPEAT_COUNT = 25
SEARCH_QUERY = "query($text: String!) { events(search: $text, first: 10) { nodes { id title } } }"


def main(data_directory: Path, work_directory: Path) -> None:
    templates_by_event = load_templates(data_directory, work_directory)
    home_directories = [work_directory / f"derived-{document_count}" for document_count in DOCUMENT_COUNTS]
    for document_count, home_directory in zip(DOCUMENT_COUNTS, home_directories, strict=True):
        if not home_directory.exists():
            with Server(home_directory, workers=0) as server:
                populate_store(server, templates_by_event, document_count)
        store_bytes = sum(file.stat().st_size for file in (home_directory / "neo4j/data").rglob("*") if file.is_file())
        print_metrics(reports=document_count, kib_per_report=round(store_bytes / document_count / 1024))

    sample_events = [templates for templates in templates_by_event if len(templates) > 2][: WARMUP_COUNT + REPEAT_COUNT]
    leads = [
        graph.get_text(*max(get_passages(graph)[:2], key=lambda edus: len(graph.get_text(*edus))))
        for graph in (templates[0].graph for templates in sample_events)
    ]
    english_records = [record for record in read_records(data_directory, "news/ntrex") if record["language"] == "en"]
    new_records = english_records[: WARMUP_COUNT + REPEAT_COUNT]
    calls_by_operation: dict[str, list[Callable[[Store], object]]] = {
        "subgraph": [
            partial(Store.query, query=SUBGRAPH_QUERY, id=templates[0].document.event) for templates in sample_events
        ],
        "search": [partial(Store.query, query=SEARCH_QUERY, text=" ".join(lead.split()[:8])) for lead in leads],
        "check": [partial(Store.check, claim=lead) for lead in leads],
        "add": [partial(Store.ingest, sources={"id": record["id"], "text": record["text"]}) for record in new_records],
    }
    with (
        start_server(home_directories[0]) as (_, large_store),
        start_server(home_directories[1]) as (_, small_store),
        sample_memory(home_directories[0]) as memory_samples,
    ):
        for operation, calls in calls_by_operation.items():
            pairs = [(partial(call, large_store), partial(call, small_store)) for call in calls]
            # Warm-up.
            compare_medians(pairs[:WARMUP_COUNT])
            print_metrics(scale=operation, **compare_medians(pairs[WARMUP_COUNT:]))
        for store in (large_store, small_store):
            store.event(sample_events[0][0].document.event).compare()
            store.delete([record["id"] for record in new_records])
    print_metrics(peak_pss_gib=max(memory_samples))
