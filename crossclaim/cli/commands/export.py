"""The `crossclaim export` commands."""

import sys
from typing import Any

import click

import crossclaim
from crossclaim.cli import options, output
from crossclaim.domain.documents import Version


@click.group("export")
def export_data() -> None:
    """Write stored data to standard output."""


@export_data.command("documents")
@options.add_filter_options
def export_documents(**filter: Any) -> None:
    """Print a line of JSON for each document."""
    with crossclaim.open() as store:
        documents = store.documents(**filter)
        for document in documents:
            fields = vars(document).copy()
            del fields["fetched"]
            if not document.published_inferred:
                del fields["published_inferred"]
            output.print_json(fields)
        output.print_undated_warning(documents.undated)


@export_data.command("rs3")
@click.argument("document_id", metavar="DOCUMENT")
def export_rs3(document_id: str) -> None:
    """Print the text and RST tree of the document with this id, for RSTTool or rstWeb."""
    with crossclaim.open() as store:
        sys.stdout.write(store.rs3(document_id))


@export_data.command("versions")
@click.argument("document_id", metavar="DOCUMENT")
def export_versions(document_id: str) -> None:
    """Print a line of JSON for each version of the document with this id, the current one last."""
    with crossclaim.open() as store:
        previous_versions, current_document = store.versions(document_id), store.document(document_id)
    current_versions = [Version.from_document(current_document, current_document.fetched)] if current_document else []
    for version in (*previous_versions, *current_versions):
        output.print_json(version)


@export_data.command("definitions")
def export_definitions() -> None:
    """Print the definition graph, including your glossaries, as RDF Turtle."""
    with crossclaim.open() as store:
        with output.show_progress_bar("Loading the dictionary", "%") as progress:
            store.dictionary.load(progress)
        sys.stdout.writelines(store.dictionary.turtle())
