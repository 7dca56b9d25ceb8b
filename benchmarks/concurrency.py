"""Run a load test in which 16 clients send queries for five minutes during ingestion."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.harness.corpus import find_missing_records, start_server
from benchmarks.harness.timing import print_metrics, sample_memory
from crossclaim.training.corpora import read_records

CLIENT_COUNT = 16
DURATION_SECONDS = 300
QUERIES = (
    "query($text: String!) { check(claim: $text) { label evidence { text } justification { sentences } } }",
    "query($text: String!, $id: ID!) { check(claim: $text, eventIds: [$id]) { label } }",
    "query($text: String!) { events(search: $text, first: 10) { nodes { title } } }",
    "query($text: String!) { passages(search: $text, first: 10) { nodes { text } } }",
    "query($id: ID!) { event(id: $id) { subgraph(first: 10) { nodes { id } edges { source target } } } }",
    "query($id: ID!) { event(id: $id) { summary(first: 5) { nodes { passage { text } } } } }",
    "{ status { queued } documents(first: 20) { nodes { id text } } }",
)


def main(data_directory: Path, work_directory: Path) -> None:
    claims = [record["hypothesis"] for record in read_records(data_directory, "claims/crossnews.train")]
    with start_server(work_directory / "news") as (server, store):
        if len(records := find_missing_records(store, data_directory)) < 1000:
            raise SystemExit("This needs a --work directory in which 1,000 reports are still to be ingested.")
        store.ingest(records[:50])
        store.ingest(records[50:], wait=False)
        event_ids = [event.id for event in store.events()]
        initial_document_count, deadline = store.status().documents, time.monotonic() + DURATION_SECONDS

        def run_client(seed: int) -> Counter[str]:
            rng, outcome_counts = random.Random(seed), Counter[str]()
            with httpx.Client(timeout=120, trust_env=False) as http_client:
                while time.monotonic() < deadline:
                    variables = {"text": rng.choice(claims), "id": rng.choice(event_ids)}
                    response = http_client.post(
                        f"{server.url}/graphql",
                        json={"query": rng.choice(QUERIES), "variables": variables},
                        headers=server.headers,
                    )
                    outcome = next((error["message"] for error in response.json().get("errors", ())), "answered")
                    outcome_counts[outcome] += 1
            return outcome_counts

        with sample_memory(server.home_paths.root) as memory_samples, ThreadPoolExecutor(CLIENT_COUNT) as pool:
            outcome_counts = sum(pool.map(run_client, range(CLIENT_COUNT)), Counter())
        print_metrics(
            clients=CLIENT_COUNT,
            outcomes=outcome_counts,
            ingested=store.status().documents - initial_document_count,
            pss_gib=memory_samples[::3],
        )
