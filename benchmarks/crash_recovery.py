"""Kill two workers, Redis, Neo4j and the API 50 times in total during ingestion, and score the resulting events."""

import random
from collections import Counter
from pathlib import Path

from benchmarks.harness.corpus import start_server
from benchmarks.harness.timing import print_metrics
from crossclaim.training.corpora import has_clear_event, read_records, select_event_split
from crossclaim.training.scoring.event_scores import score_clustering, to_input_documents
from tests.support.faults import RedisServer, ingest_with_kills, list_complete_documents

KILL_COUNT = 50


def main(data_directory: Path, work_directory: Path) -> None:
    """Use the same documents in the same order as `evaluate events-ntrex`, which runs one worker."""
    records = select_event_split(read_records(data_directory, "news/ntrex"), "test")
    random.Random(0).shuffle(records)
    with (
        RedisServer() as redis,
        start_server(work_directory / "news", broker_url=redis.url, workers=2) as (server, store),
    ):
        if store.status().documents:
            raise SystemExit("This needs an empty --work directory.")
        job_item_counts = ingest_with_kills(server, store, redis, to_input_documents(records), KILL_COUNT)
        item_counts = sum(map(Counter, job_item_counts), Counter())
        expected_documents = sorted((record["id"], record["text"]) for record in records)
        is_store_intact = list_complete_documents(server) == expected_documents
        event_ids_by_document = {document.id: document.event for document in store.documents()}
    scores = score_clustering(
        [(record["event"], event_ids_by_document[record["id"]]) for record in records if has_clear_event(record)]
    )
    print_metrics(
        kills=KILL_COUNT, reports=len(records), items=item_counts, each_stored_once_and_whole=is_store_intact, **scores
    )
