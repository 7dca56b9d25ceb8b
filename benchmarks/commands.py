"""Time each feature on a small and a large input through the Python API and GraphQL, and the overhead of the CLI."""

import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness.corpus import start_news_server
from benchmarks.harness.timing import Workload, compare_medians, measure_median_ms, measure_seconds, print_metrics
from crossclaim.client.store import Store
from crossclaim.training.corpora import read_records
from tests.support.processes import CLI_COMMAND, build_environment, wait_for_shutdown

REPEAT_COUNT = 5
CLAIM = "A strong earthquake struck Indonesia and killed dozens of people."
EVENT_METHOD_BY_COMMAND = {"summary": "summary", "who": "attributions", "why": "reasons", "timeline": "timeline"}


def collect_results(function: Callable[..., Iterable[object]], *arguments: object) -> list[object]:
    return list(function(*arguments))


def iter_features(
    store: Store, short_path: Path, long_path: Path
) -> Iterator[tuple[str, tuple[object, ...], Workload]]:
    """Yield each feature's name, its CLI arguments and the equivalent Python call."""
    events = list(store.events())
    yield "status", ("status",), store.status
    yield "all events", ("events",), partial(collect_results, store.events)
    yield "search for events", ("events", "earthquake"), partial(collect_results, store.events, "earthquake")
    yield "search for passages", ("passages", "earthquake"), partial(collect_results, store.passages, "earthquake")
    yield "export", ("export", "documents"), partial(collect_results, store.documents)
    yield "check, whole store", ("check", CLAIM), partial(store.check, CLAIM)
    small_event = next(candidate for candidate in events if candidate.document_count == 3)
    largest_event = max(events, key=lambda candidate: candidate.document_count)
    for event_info in (small_event, largest_event):
        event, size_label = store.event(event_info.id), f"{event_info.document_count} reports"
        for command_name, method_name in EVENT_METHOD_BY_COMMAND.items():
            yield (
                f"{command_name}, {size_label}",
                ("event", command_name, event.id),
                partial(collect_results, getattr(event, method_name)),
            )
        yield f"subgraph, {size_label}", ("event", "subgraph", event.id), event.subgraph
    for path in short_path, long_path:
        text = path.read_text("utf-8")
        size_label = f"{len(text):,} characters"
        yield f"check, {size_label}", ("check", CLAIM, "--file", path), partial(store.check, CLAIM, texts=[text])
    short_text = short_path.read_text("utf-8")
    yield "justify", ("justify", short_text, CLAIM), partial(store.justify, short_text, CLAIM)
    yield "ingest, unchanged", ("ingest", short_path), partial(store.ingest, short_path)


def main(data_directory: Path, work_directory: Path) -> None:
    """Time each feature. The first call is timed separately, because later calls reuse its analysis."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        short_path, long_path, empty_home_directory = (
            Path(temporary_directory, name) for name in ("short.txt", "long.txt", "home")
        )
        texts = [record["text"] for record in read_records(data_directory, "news/ecbplus")]
        short_path.write_text(texts[505] + " More follows.", "utf-8")
        long_path.write_text("\n".join(texts[500:])[:100_000], "utf-8")

        def run_command(home_directory: Path, *arguments: object) -> None:
            subprocess.run(
                [*CLI_COMMAND, *map(str, arguments)],
                env=build_environment(home_directory),
                stdout=subprocess.DEVNULL,
                check=True,
            )

        help_ms = measure_median_ms([partial(run_command, empty_home_directory, "--help")] * 7)
        print_metrics(command="--help", ms=help_ms)
        with start_news_server(data_directory, work_directory) as (server, store):
            for name, arguments, workload in iter_features(store, short_path, long_path):
                first_call_ms = round(1000 * measure_seconds(workload))
                command_workload = partial(run_command, server.home_paths.root, *arguments)
                timings = compare_medians([(command_workload, workload)] * REPEAT_COUNT)
                overhead_ms = round(timings["ms"] - timings["beside_ms"])
                print_metrics(
                    feature=name,
                    first_ms=first_call_ms,
                    python_ms=round(timings["beside_ms"]),
                    command_adds_ms=overhead_ms,
                )
            store.delete([document.id for document in store.documents() if document.text.endswith(" More follows.")])
        for arguments in (
            ("parse", short_path),
            ("check", CLAIM, "--file", short_path),
            ("ingest", short_path),
            ("events",),
        ):
            seconds = measure_seconds(partial(run_command, empty_home_directory, *arguments))
            print_metrics(no_server=arguments[0], seconds=round(seconds, 1))
            if empty_home_directory.exists():
                wait_for_shutdown(empty_home_directory)
