"""The `crossclaim parse` command, which runs the models in this process, without a store."""

import sys
from pathlib import Path

import click

from crossclaim.cli import display, options, output
from crossclaim.cli.backends import create_local_models
from crossclaim.cli.input_files import process_batch, read_documents
from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.inputs import BatchText
from crossclaim.ingest.formats.rs3 import write_rs3
from crossclaim.models.backbones.language_detection import detect_language


@click.command("parse")
@click.argument("file", type=options.PATH_TYPE, required=False)
@click.option(
    "--batch", "batch_path", type=options.PATH_TYPE, help="Parse the `text` of each line of this file, and print JSON."
)
@click.option("--rs3", "as_rs3", is_flag=True, help="Print the tree as an .rs3 file.")
@options.encoding_option
@options.json_option
def parse_file(file: Path | None, batch_path: Path | None, as_rs3: bool, encoding: str, as_json: bool) -> None:
    """Print the RST tree of FILE."""
    if (file is None) == (batch_path is None):
        raise click.UsageError("Give either FILE or --batch FILE.")
    entries = read_documents([str(file)], encoding=encoding) if file else []
    if as_rs3 and (as_json or len(entries) != 1):
        raise click.UsageError("--rs3 prints one tree, so it takes one text file, and not --json.")
    models = create_local_models()

    def parse_line(line: BatchText) -> dict[str, object]:
        return _build_rst_output(line.id, line.language, models.analyze_text(line.text))

    if batch_path:
        sys.exit(process_batch(batch_path, BatchText, encoding, parse_line))
    for entry in entries:
        graph = models.analyze_text(entry.record.text, entry.record.rst)
        if as_rs3:
            click.echo(write_rs3(graph.text, graph.edus, graph.tree), nl=False)
        elif as_json:
            output.print_json(_build_rst_output(entry.record.id or entry.where, entry.record.language, graph))
        else:
            display.print_tree(graph)


def _build_rst_output(document_id: str | int | None, language: str | None, graph: DocumentGraph) -> dict[str, object]:
    language = language or detect_language(graph.text)
    return {"id": document_id, "language": language, "text": graph.text, "edus": graph.edus, "nodes": graph.tree}
