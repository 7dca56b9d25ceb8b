"""Time how long each view of the web page takes to load in Chromium, with all news corpora ingested."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks.harness.corpus import start_news_server
from benchmarks.harness.timing import compare_medians, measure_median_ms, measure_seconds, print_metrics
from crossclaim.client.store import Store
from crossclaim.graphdb.events.statement_relations import requeue_comparisons
from crossclaim.graphdb.store import GraphStore
from crossclaim.runtime.settings import load_settings
from tests.support.browser import Tab, launch_chromium
from tests.support.processes import Server, get_child_processes

EVENT_TABS = ("summary", "compare", "disagreements", "timeline", "graph", "reports")
REPEAT_COUNT = 3
CLAIM = "A strong earthquake struck Indonesia and killed dozens of people."


@contextmanager
def suspend_comparison(server: Server, store: Store, event_ids: list[str]) -> Iterator[None]:
    """Suspend the worker, and on exit restore the queue priority of the documents in `event_ids`.

    A visit to an event prioritizes the comparison of its documents, and that model time must not be measured.
    """
    worker = get_child_processes(server.home_paths.root)["workers"]
    graph_store = GraphStore.open_database(load_settings(**server.services))
    worker.suspend()
    yield
    document_ids = [document.id for event_id in event_ids for document in store.event(event_id).documents()]
    graph_store.execute_write(requeue_comparisons, document_ids)
    worker.resume()


def main(data_directory: Path, work_directory: Path) -> None:
    """Time each view. Each visit is a full page load."""
    with (
        start_news_server(data_directory, work_directory) as (server, store),
        launch_chromium() as browser,
        Tab(browser, server.page_url) as tab,
    ):
        events = list(store.events())
        longest_document = max(store.documents(), key=lambda document: document.edu_count)
        sample_events = (
            next(event for event in events if event.document_count == 3),
            max(events, key=lambda event: event.document_count),
        )
        views = {"events": [""], "search": ["?search=earthquake"], "add": ["add"], "check, empty": ["check"]}
        views |= {
            f"{tab_name}, {event.document_count} reports": ["event", event.id, tab_name]
            for event in sample_events
            for tab_name in EVENT_TABS
        }
        views[f"report, {longest_document.edu_count} units"] = ["report", longest_document.id]
        print_metrics(reports=sum(event.document_count for event in events), events=len(events))
        with suspend_comparison(server, store, [event.id for event in sample_events]):
            for view_name, path in views.items():
                visit_view = partial(tab.open_route, *path)
                print_metrics(
                    view=view_name,
                    first_ms=round(1000 * measure_seconds(visit_view)),
                    ms=measure_median_ms([visit_view] * REPEAT_COUNT),
                )
        store.check(CLAIM)
        workloads = partial(tab.open_route, f"check?claim={CLAIM}"), partial(store.check, CLAIM)
        timings = compare_medians([workloads] * REPEAT_COUNT)
        print_metrics(view="verdict", ms=round(timings["ms"] - timings["beside_ms"]), model_ms=timings["beside_ms"])
