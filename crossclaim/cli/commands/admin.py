"""Commands that administer a store."""

import sys
from pathlib import Path

import click

import crossclaim
from crossclaim.cli import display, options, output
from crossclaim.runtime.processes.purge import request_purge
from crossclaim.runtime.settings import load_settings


@click.command("status")
@options.json_option
def print_status(as_json: bool) -> None:
    """Show the stored and queued counts, and whether ingestion is paused. The exit status is 1 if it is."""
    with crossclaim.open() as store:
        status = store.status()
    if as_json:
        output.print_json(status)
    else:
        for name, value in vars(status).items():
            if value is not None:
                display.print_wrapped(f"{name}: {value}", 0, 2)
    sys.exit(int(bool(status.paused)))


@click.command("changes")
@click.option("--since", metavar="CURSOR", help="Only changes after the one with this cursor.")
def list_changes(since: str | None) -> None:
    """Print a line of JSON for each added, updated or deleted report, merge, split and disagreement."""
    with crossclaim.open() as store:
        for change in store.changes(since):
            output.print_json(change)


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def create_backup(file: Path) -> None:
    """Write a backup of the whole store to FILE, without stopping the store."""
    with crossclaim.open() as store:
        store.backup(file)


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore_backup(file: Path) -> None:
    """Restore a backup into an empty store."""
    with crossclaim.open() as store:
        store.restore(file)
        status = store.status()
    click.echo(f"{status.documents} reports in {status.events} events, and {status.queued} queued")


@click.command("purge")
def purge_store() -> None:
    """Erase deleted reports from the home directory, by rewriting the store. Requests block meanwhile."""
    request_purge(load_settings())
    click.echo("Deleted reports are erased from this home. Backups from before their deletion still hold them.")


@click.command("reindex")
def reindex_documents() -> None:
    """Reanalyze stored reports after the models have changed. If it is interrupted, run it again."""
    with crossclaim.open() as store, output.show_progress_bar("Reindexing") as progress:
        reindexed_count = store.reindex(progress)
    click.echo(f"{reindexed_count} reindexed")
