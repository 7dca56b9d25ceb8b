"""The `crossclaim` command. A subcommand's module is imported only when it runs, so that `--help` is fast."""

import io
import logging
import sys
from pkgutil import resolve_name
from typing import Any

import click

from crossclaim.domain.errors import CrossclaimError
from crossclaim.domain.text.control_characters import replace_controls
from crossclaim.runtime.gc_tuning import tune_garbage_collector

COMMANDS = {
    "ablate": ("training:run_ablations", "Retrain the graph layers and heads with one component removed at a time."),
    "backup": ("admin:create_backup", "Write a backup of the whole store to FILE, without stopping the store."),
    "changes": (
        "admin:list_changes",
        "Print a line of JSON for each added, updated or deleted report, merge, split and disagreement.",
    ),
    "check": ("check:check_claim", "Print whether the reports support CLAIM, contradict it or leave it open."),
    "delete": ("documents:delete_documents", "Delete reports by id, with their previous versions."),
    "demo": ("demo:run_demo", "Load the bundled sample, show an event, and check three claims against it."),
    "dictionary": (
        "dictionary:manage_dictionary",
        "Load the definition graph, and add custom glossaries and wordnets of other languages.",
    ),
    "evaluate": ("training:evaluate_models", "Evaluate on the named datasets, such as gum or crossnews, or on all."),
    "event": ("events:manage_event", "Query or edit one event."),
    "events": ("events:list_events", "List events, or those that match SEARCH in any language."),
    "export": ("export:export_data", "Write stored data to standard output."),
    "feed": ("jobs:manage_feeds", "Watch RSS and Atom feeds."),
    "ingest": ("documents:ingest_documents", "Add files, directories, URLs or standard input (-)."),
    "job": ("jobs:manage_jobs", "Monitor, retry and cancel ingestion jobs."),
    "justify": (
        "justify:justify_hypothesis",
        "Show the definition paths from TEXT to HYPOTHESIS, without a neural verdict.",
    ),
    "key": ("servers:print_key", "Print the API key that `serve` requires."),
    "parse": ("parse:parse_file", "Print the RST tree of FILE."),
    "passages": ("events:list_passages", "List the sentences that match SEARCH in any language, best match first."),
    "purge": ("admin:purge_store", "Erase deleted reports from the home directory, by rewriting the store."),
    "reindex": ("admin:reindex_documents", "Reanalyze stored reports after the models have changed."),
    "restore": ("admin:restore_backup", "Restore a backup into an empty store."),
    "serve": ("servers:run_server", "Run the store, a worker and the API, until interrupted."),
    "setup": ("servers:install_dependencies", "Download Neo4j and the models now, rather than on first use."),
    "status": ("admin:print_status", "Show the stored and queued counts, and whether ingestion is paused."),
    "train": ("training:train_models", "Train the named models, or all shipped ones."),
    "worker": ("servers:start_worker", "Run an additional worker, until interrupted."),
}
"""Each command's function in `crossclaim.cli.commands`, and its summary for `--help`."""


def load_command(name: str) -> click.Command:
    return resolve_name(f"crossclaim.cli.commands.{COMMANDS[name][0]}")


class _CommandGroup(click.Group):
    """Loads a command when it is invoked, and reports `CrossclaimError` and `OSError` without a traceback."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, _, remaining_args = super().resolve_command(ctx, args)
        return name, load_command(name) if name else None, remaining_args

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except CrossclaimError as error:
            raise click.ClickException(replace_controls(str(error))) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            sys.stdout = io.StringIO()  # Python would flush the unwritten output again at exit, and print a traceback.
            raise click.ClickException(replace_controls(str(error))) from None


@click.group(
    cls=_CommandGroup,
    commands=[click.Command(name, help=summary) for name, (_, summary) in COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="crossclaim")
def main() -> None:
    """Check a claim against news in any language, and explain the verdict."""
    tune_garbage_collector()
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    logging.getLogger("crossclaim").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
