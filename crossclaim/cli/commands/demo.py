"""The `crossclaim demo` command."""

from collections import Counter
from pathlib import Path

import click

from crossclaim.cli import display, output
from crossclaim.cli.commands.check import create_document_describer
from crossclaim.client.store import Store
from crossclaim.domain.errors import CrossclaimError
from crossclaim.runtime.settings import load_settings

SAMPLE_PATH = Path(__file__).with_name("sample.jsonl")
SAMPLE_CLAIMS = (
    "A ferry ran aground near Port Selvik, and the coast guard rescued all of its passengers.",
    "Several passengers of the ferry were killed in the accident.",
    "The ferry's captain has been arrested.",
)
_SUBGRAPH_QUERY = "query($id: ID!) { event(id: $id) { subgraph { nodes { kind } edges { kind } } } }"


@click.command("demo")
def run_demo() -> None:
    """Load the bundled sample, show an event, and check three claims against it."""
    # The sample is fictional and must never become evidence in the user's store, so it gets a separate home directory.
    user_settings = load_settings()
    overrides = {"home": user_settings.home / "demo", "url": None, "neo4j_uri": None, "broker_url": None, "workers": 1}
    with Store(settings=user_settings.model_copy(update=overrides)) as store:
        with output.show_progress_bar() as progress:
            result = store.ingest(SAMPLE_PATH, replace=True, progress=progress)
        if result.failures:
            raise CrossclaimError(f"The sample did not load. {result.failures[0]}")
        documents, event = list(store.documents()), next(store.events("ferry accident"))
        event_ids = {document.event for document in documents}
        display.print_wrapped(
            f"The sample has {len(documents)} invented reports, which form {len(event_ids)} events. One of them:"
        )
        click.echo()
        display.print_event(event)
        for document in documents:
            if document.event == event.id:
                display.print_wrapped(f"- {display.describe_document(document)}: {document.title}", 2, 4)
        subgraph = store.query(_SUBGRAPH_QUERY, id=event.id)["event"]["subgraph"]
        counts = Counter(element["kind"] for element in subgraph["nodes"] + subgraph["edges"])
        display.print_wrapped(
            f"{counts['EDU']} discourse units, {counts['RST']} RST edges, {counts['LEXICAL']} lexical edges", 2
        )
        for claim in SAMPLE_CLAIMS:
            click.echo()
            display.print_verdict(store.check(claim, events=[event.id]), create_document_describer(store))
    click.echo(f"\nTo explore the sample, set CROSSCLAIM_HOME={overrides['home']}", err=True)
