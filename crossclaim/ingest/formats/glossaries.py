"""Read a glossary of terms and definitions from CSV or JSON Lines."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from crossclaim.domain.inputs import MAX_TERM_COUNT, GlossaryEntry
from crossclaim.ingest.files import JSON_LINES_FORMATS, Entry, Failure, get_file_format, iter_json_lines, validate_rows
from crossclaim.ingest.formats.tables import read_delimited_file


def read_glossary(path: Path, encoding: str = "utf-8") -> Iterator[Entry[GlossaryEntry] | Failure]:
    """Yield the entries in `path`, stopping one term past the limit so that the caller can detect it."""
    if get_file_format(path) in JSON_LINES_FORMATS:
        rows = iter_json_lines(path, encoding)
    elif get_file_format(path) in ("csv", "tsv", "txt"):
        rows = read_delimited_file(path, encoding, _is_header, "one column named term and one named definition")
    else:
        rows = iter([Failure(str(path), "is not in a supported glossary format: use .csv, .tsv or .jsonl")])
    return validate_rows(path, islice(rows, MAX_TERM_COUNT + 1), GlossaryEntry)


def _is_header(row: Sequence[str]) -> bool:
    column_names = [cell.strip().lower() for cell in row]
    return column_names.count("term") == column_names.count("definition") == 1
