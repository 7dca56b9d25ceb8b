"""The `crossclaim justify` command."""

import sys
from pathlib import Path

import click

from crossclaim.cli import display, options, output
from crossclaim.cli.backends import open_text_backend
from crossclaim.cli.input_files import process_batch
from crossclaim.domain.inputs import BatchPair


@click.command("justify")
@click.argument("text", required=False)
@click.argument("hypothesis", required=False)
@click.option("--batch", "batch_path", type=options.PATH_TYPE, help="Justify each line of this file, and print JSON.")
@options.encoding_option
@options.json_option
def justify_hypothesis(
    text: str | None, hypothesis: str | None, batch_path: Path | None, encoding: str, as_json: bool
) -> None:
    """Show the definition paths from TEXT to HYPOTHESIS, without a neural verdict."""
    has_valid_arguments = text is None if batch_path else hypothesis is not None
    if not has_valid_arguments:
        raise click.UsageError("Give TEXT and HYPOTHESIS, each in quotes; or --batch alone.")

    def justify_line(line: BatchPair) -> dict[str, object]:
        joined_text = "\n".join([line.text, *(document.text for document in line.documents)]).strip()
        justification = backend.justify(joined_text, line.hypothesis)
        return {
            "id": line.id,
            "label": justification.label,
            "justification": justification.sentences,
            "reason": justification.reason,
        }

    with open_text_backend() as backend:
        if batch_path:
            sys.exit(process_batch(batch_path, BatchPair, encoding, justify_line))
        justification = backend.justify(text, hypothesis)
    if as_json:
        output.print_json({"label": justification.label, **vars(justification)})
    else:
        display.print_justification(justification)
