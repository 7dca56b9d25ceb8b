"""Start benchmark servers, and load the news corpora of the data directory into a store."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import crossclaim
from crossclaim.client.store import Store
from crossclaim.training.corpora import Record, read_records
from crossclaim.training.scoring.event_scores import NEWS_SETS, to_input_documents
from tests.support.processes import Server


def find_missing_records(store: Store, data_directory: Path) -> list[Record]:
    """Return the news records that are not in `store`, without their gold events."""
    stored_ids = {document.id for document in store.documents()}
    records = (record for corpus_name in NEWS_SETS for record in read_records(data_directory, f"news/{corpus_name}"))
    return to_input_documents([record for record in records if record["id"] not in stored_ids])


@contextmanager
def start_server(home_directory: Path, **settings: object) -> Iterator[tuple[Server, Store]]:
    """Yield a server with its models loaded, and its store. Background comparison is off unless set in `settings`."""
    with (
        Server(home_directory, **{"compare_in_background": False} | settings) as server,
        crossclaim.open(home_directory) as store,
    ):
        store.check("It rained.", texts=["It rained."])
        yield server, store


@contextmanager
def start_news_server(data_directory: Path, work_directory: Path) -> Iterator[tuple[Server, Store]]:
    """Yield a server and a store with all news corpora ingested.

    No gold event has 200 documents, so the three largest are merged into one.
    """
    with start_server(work_directory / "news") as (server, store):
        store.ingest(find_missing_records(store, data_directory))
        ntrex_records = read_records(data_directory, "news/ntrex")
        largest_events = dict(Counter(record["event"] for record in ntrex_records).most_common(3))
        target_event_id, *other_event_ids = {
            store.document(record["id"]).event for record in ntrex_records if record["event"] in largest_events
        }
        if other_event_ids:
            store.event(target_event_id).merge(*other_event_ids)
        yield server, store
