"""Read a command's input files: documents, or the lines of a batch."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from crossclaim.cli.display import sanitize_text
from crossclaim.cli.output import print_json
from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import DocumentInput
from crossclaim.ingest.files import Entry, Failure, Note, read_validated_json_lines
from crossclaim.ingest.records import ReadOptions
from crossclaim.runtime.settings import load_settings


def read_documents(sources: Sequence[str | Path], **read_options: Any) -> list[Entry[DocumentInput]]:
    """Return all documents in `sources`, and print any notes to standard error.

    Any failure raises `BadInputError`, because a result from only some of the files could mislead.
    """
    from crossclaim.client.input_sources import read_sources

    entries = []
    for entry in read_sources(sources, ReadOptions(**read_options), load_settings()):
        if isinstance(entry, Entry):
            entries.append(entry)
        elif isinstance(entry, Note):
            click.echo(sanitize_text(str(entry)), err=True)
        else:
            raise BadInputError(str(entry))
    return entries


def process_batch[Model: BaseModel](
    path: Path, model: type[Model], encoding: str, process_line: Callable[[Model], object]
) -> int:
    """Print `process_line`'s result for each valid line, and an error for each other. Return the exit status."""
    has_failure = False
    for entry in read_validated_json_lines(path, model, encoding):
        try:
            if isinstance(entry, Failure):
                raise BadInputError(entry.cause)
            print_json(process_line(entry.record))
        except BadInputError as error:
            click.echo(sanitize_text(f"{entry.where}: {error}"), err=True)
            has_failure = True
    return int(has_failure)
