"""Commands that add and delete documents."""

import json
import sys
from typing import Any

import click

import crossclaim
from crossclaim.cli import display, options, output


@click.command("ingest")
@click.argument("paths", nargs=-1, required=True)
@click.option("--replace", is_flag=True, help="Let a record replace a different or newer text that has the same id.")
@click.option("--no-wait", is_flag=True, help="Return once the jobs are stored, and print their ids.")
@options.add_read_options
@options.json_option
def ingest_documents(paths: tuple[str, ...], replace: bool, no_wait: bool, as_json: bool, **read_options: Any) -> None:
    """Add files, directories, URLs or standard input (-).

    Waits until their reports are linked and assigned to events.
    """
    with crossclaim.open() as store, output.show_progress_bar() as progress:
        result = store.ingest(paths, replace=replace, wait=not no_wait, progress=progress, **read_options)
    for problem in (*result.notes, *result.failures):
        click.echo(display.sanitize_text(str(problem)), err=True)
    counts = {name: getattr(result, name) for name in ("added", "updated", "unchanged", "failed")}
    if no_wait:
        click.echo(json.dumps({"jobs": result.jobs, "failed": result.failed}) if as_json else "\n".join(result.jobs))
    elif as_json:
        output.print_json(counts)
    else:
        click.echo(", ".join(f"{count} {name}" for name, count in counts.items()))
    sys.exit(int(bool(result.failures)))


@click.command("delete")
@click.argument("ids", nargs=-1, required=True)
def delete_documents(ids: tuple[str, ...]) -> None:
    """Delete reports by id, with their previous versions. Watched feeds do not add them again."""
    with crossclaim.open() as store:
        deleted_count = store.delete(ids)
    click.echo(f"{deleted_count} deleted")
    if missing_count := len(set(ids)) - deleted_count:
        raise click.ClickException(f"{missing_count} of the ids matched no stored report.")
