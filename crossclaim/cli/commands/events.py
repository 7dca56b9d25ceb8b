"""Commands that search events and passages, and query and edit an event."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

import crossclaim
from crossclaim.cli import display, options, output
from crossclaim.client.events import StoredEvent
from crossclaim.domain.documents import Event
from crossclaim.domain.events.query_results import Attribution, Disagreement, Moment, Point, Reason, Series

_ID_ARGUMENT = click.argument("id")


@click.command("events")
@click.argument("search", required=False)
@options.add_list_options
def list_events(search: str | None, **list_options: Any) -> None:
    """List events, or those that match SEARCH in any language."""
    with crossclaim.open() as store:
        output.print_list(partial(store.events, search), display.print_event, **list_options)


@click.command("passages")
@click.argument("search")
@options.add_list_options
def list_passages(search: str, **list_options: Any) -> None:
    """List the sentences that match SEARCH in any language, best match first."""
    with crossclaim.open() as store:
        output.print_list(partial(store.passages, search), display.print_quote, **list_options)


@click.group("event")
def manage_event() -> None:
    """Query or edit one event."""


@manage_event.command("show")
@_ID_ARGUMENT
@options.json_option
def show_event(id: str, as_json: bool) -> None:
    """Show an event's title, date range, languages, sources, reports and follow-ups."""
    with crossclaim.open() as store:
        stored_event = store.event(id)
        details = stored_event.details()
        documents, follow_ups = list(stored_event.documents()), list(stored_event.follow_ups())
    if as_json:
        ids = {
            "documents": [document.id for document in documents],
            "follow_ups": [follow_up.id for follow_up in follow_ups],
        }
        output.print_json(vars(details) | ids)
        return
    display.print_event(details)
    for document in documents:
        display.print_wrapped(f"- {display.describe_document(document)}", 2, 4)
    for follow_up in follow_ups:
        display.print_wrapped(f"Followed by {follow_up.id}: {follow_up.title}", 2, 4)


def _add_list_command(
    name: str, method_name: str, print_item: Callable[[Any], None], help: str, needs_comparison: bool = False
) -> None:
    """Register the subcommand `name`, which prints the items that `StoredEvent.<method_name>` returns."""

    @manage_event.command(name, help=help)
    @_ID_ARGUMENT
    @options.add_list_options
    def list_results(id: str, **list_options: Any) -> None:
        with crossclaim.open() as store:
            if needs_comparison:
                with output.show_progress_bar("Comparing") as progress:
                    store.event(id).compare(progress)
            output.print_list(getattr(store.event(id), method_name), print_item, **list_options)


def _print_attribution(attribution: Attribution) -> None:
    display.print_quote(attribution.statement, attribution.speaker.text)


def _print_reason(reason: Reason) -> None:
    display.print_quote(reason.passage, f"{reason.relation}: {reason.satellite.text}")


def _print_moment(moment: Moment) -> None:
    prefix = "" if moment.stated else "reported "
    display.print_quote(moment.passage, f"{prefix}{moment.date}" if moment.date else "undated")


def _print_point(point: Point) -> None:
    display.print_quote(point.passage, f"{point.sources} sources" if point.sources > 1 else None)


def _print_disagreement(disagreement: Disagreement) -> None:
    heading = "Updated" if disagreement.kind == "updates" else "Disputed"
    display.print_wrapped(f"{heading}: {disagreement.about}", bold=True)
    for statement in (disagreement.one, disagreement.other):
        display.print_wrapped(f"- {statement.passage.text}", 2, 4)
        display.print_wrapped(display.format_attribution(statement.passage.document, statement), 4, dim=True)


def _print_series(series: Series) -> None:
    display.print_wrapped(series.name, bold=True)
    for count in series.counts:
        value = f"{count.bound or ''} {count.value:,.10g}"
        attribution = display.format_attribution(count.statement.passage.document, count.statement)
        display.print_wrapped(f"{value}: {attribution}", 2, 4)


_add_list_command(
    "disagreements",
    "disagreements",
    _print_disagreement,
    "List the disagreements between sources.",
    needs_comparison=True,
)
_add_list_command(
    "figures", "figures", _print_series, "List each figure that changes, as a series.", needs_comparison=True
)
_add_list_command("who", "attributions", _print_attribution, "List statements with their speakers.")
_add_list_command("why", "reasons", _print_reason, "List causes, purposes and explanations.")
_add_list_command("timeline", "timeline", _print_moment, "List passages in date order.")
_add_list_command("summary", "summary", _print_point, "List the statements that most sources share.")
_add_list_command("exclusives", "exclusives", _print_point, "List the statements that only one source reports.")


@manage_event.command("subgraph")
@_ID_ARGUMENT
@click.option("--relation", "relations", multiple=True, help="Only this RST relation; may be repeated.")
@click.option("--nuclearity", type=click.Choice(["N", "S"]), help="Only edges to nuclei, or to satellites.")
@click.option("--around", metavar="UNIT", help="Only the neighborhood of the unit with this id.")
@click.option("--depth", type=int, default=2, show_default=True, help="Maximum distance from that unit, in edges.")
@click.option("--graphml", "as_graphml", is_flag=True, help="Print GraphML.")
@options.add_filter_options
def print_subgraph(id: str, relations: tuple[str, ...], as_graphml: bool, **subgraph_options: Any) -> None:
    """Print an event's units and edges as JSON."""
    with crossclaim.open() as store:
        subgraph = store.event(id).subgraph(relations=relations or None, **subgraph_options)
    if as_graphml:
        from crossclaim.ingest.export.graphml import to_graphml

        click.echo(to_graphml(subgraph["nodes"], subgraph["edges"]), nl=False)
    else:
        output.print_json(subgraph)
    output.print_undated_warning(subgraph["undated"])


@manage_event.command("merge")
@_ID_ARGUMENT
@click.argument("other_ids", nargs=-1, required=True, metavar="OTHERS...")
@options.json_option
def merge_events(id: str, other_ids: tuple[str, ...], as_json: bool) -> None:
    """Merge the events OTHERS into the event ID. Their ids then resolve to it."""
    _edit_event(id, as_json, lambda stored_event: stored_event.merge(*other_ids))


@manage_event.command("split")
@_ID_ARGUMENT
@click.argument("document_ids", nargs=-1, required=True, metavar="DOCUMENTS...")
@options.json_option
def split_event(id: str, document_ids: tuple[str, ...], as_json: bool) -> None:
    """Move DOCUMENTS, by id, out of the event ID into a new one."""
    _edit_event(id, as_json, lambda stored_event: stored_event.split(*document_ids))


@manage_event.command("rename")
@_ID_ARGUMENT
@click.argument("title")
@options.json_option
def rename_event(id: str, title: str, as_json: bool) -> None:
    """Set an event's title. An empty TITLE restores its first report's headline."""
    _edit_event(id, as_json, lambda stored_event: stored_event.rename(title))


def _edit_event(id: str, as_json: bool, edit: Callable[[StoredEvent], Event]) -> None:
    with crossclaim.open() as store:
        edited_event = edit(store.event(id))
    if as_json:
        output.print_json(edited_event)
    else:
        display.print_event(edited_event)
