"""The `crossclaim job` and `crossclaim feed` commands."""

from itertools import islice

import click

import crossclaim
from crossclaim.cli import display, options, output
from crossclaim.domain.jobs import Job


@click.group("job")
def manage_jobs() -> None:
    """Monitor, retry and cancel ingestion jobs."""


@manage_jobs.command("list")
@click.option("--limit", type=click.IntRange(min=0), default=20, show_default=True)
@options.json_option
def list_jobs(limit: int, as_json: bool) -> None:
    """List jobs, newest first."""
    with crossclaim.open() as store:
        for job in islice(store.jobs, limit):
            _print_job(job, as_json, include_failures=False)


def _add_job_command(name: str, method_name: str, help: str) -> None:
    """Register the subcommand `name`, which calls `StoredJobs.<method_name>` and prints the job."""

    @manage_jobs.command(name, help=help)
    @click.argument("id")
    @options.json_option
    def run_job_command(id: str, as_json: bool) -> None:
        with crossclaim.open() as store:
            _print_job(getattr(store.jobs, method_name)(id), as_json, include_failures=True)


_add_job_command("show", "get", "Show a job's progress, and the cause of each failure.")
_add_job_command("retry", "retry", "Requeue a job's failed and cancelled items.")
_add_job_command("cancel", "cancel", "Cancel a job's queued items.")


@click.group("feed")
def manage_feeds() -> None:
    """Watch RSS and Atom feeds. They are polled while `serve` or a worker runs."""


@manage_feeds.command("watch")
@click.argument("urls", nargs=-1, required=True)
@click.option("--every", "minutes", type=float, default=15, show_default=True, metavar="MINUTES")
def watch_feeds(urls: tuple[str, ...], minutes: float) -> None:
    """Poll these feeds now, and then every MINUTES minutes."""
    with crossclaim.open() as store:
        for url in urls:
            store.feeds.watch(url, minutes)


@manage_feeds.command("unwatch")
@click.argument("url")
def unwatch_feed(url: str) -> None:
    """Stop watching a feed. Its reports are kept."""
    with crossclaim.open() as store:
        store.feeds.unwatch(url)


@manage_feeds.command("list")
@options.json_option
def list_feeds(as_json: bool) -> None:
    """List each feed with its last poll time and error."""
    with crossclaim.open() as store:
        for feed in store.feeds:
            if as_json:
                output.print_json(feed)
            else:
                error = f": {feed.error}" if feed.error else ""
                last_poll_time = feed.checked or "never"
                display.print_wrapped(f"{feed.url} (every {feed.minutes:g} min, last {last_poll_time}){error}", 0, 2)


def _print_job(job: Job, as_json: bool, *, include_failures: bool) -> None:
    counts, failures = job.counts, [item for item in job.items if item.cause]
    if as_json:
        failure_fields = {"failures": failures} if include_failures else {}
        output.print_json({"id": job.id, "created": job.created, **counts, **failure_fields})
        return
    counts_text = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
    display.print_wrapped(f"{job.id} {job.created[:19]}: {counts_text}")
    for item in failures if include_failures else ():
        display.print_wrapped(f"{item.document_id or f'record {item.index}'}: {item.cause}", 2, 4)
