"""Read the rows of CSV, TSV and xlsx files as mappings from column name to cell value."""

import csv
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from itertools import chain, islice
from pathlib import Path

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.text.date_parsing import format_spreadsheet_date
from crossclaim.ingest.files import MAX_FILE_SIZE, MAX_LINE_LENGTH, Failure, Row, iter_lines, validate_decoded_text

HeaderScorer = Callable[[Sequence[str]], int]
"""Scores a row as a candidate for the header. A higher score is a better match, and 0 rejects the row."""

_DELIMITERS = ",;\t|"
_HEADER_SEARCH_ROW_COUNT = 20
_MAX_WORKBOOK_COLUMN_COUNT = 500
_NULL_VALUES = {"", "null", "nan", "n/a", "#n/a", "\\n"}


def read_delimited_file(
    path: Path, encoding: str, score_header: HeaderScorer, expected_columns: str
) -> Iterator[Row | Failure]:
    """Yield the rows after the header, which is the line and delimiter with the highest `score_header`.

    `expected_columns` describes the required columns in the error that is raised if no header is found.
    """
    csv.field_size_limit(MAX_LINE_LENGTH)
    first_lines = list(islice(iter_lines(path, encoding), _HEADER_SEARCH_ROW_COUNT))
    header_candidates = [
        (score_header(column_names), len(column_names), -line_index, delimiter, column_names)
        for line_index, line in enumerate(first_lines)
        for delimiter in _DELIMITERS
        for column_names in csv.reader([line[:20_000].replace("\0", "?")], delimiter=delimiter, skipinitialspace=True)
    ]
    header_score, _, negated_header_index, delimiter, header = max(
        header_candidates, key=lambda candidate: candidate[:3], default=(0, 0, 0, "", [])
    )
    if not header_score:
        validate_decoded_text("".join(first_lines), encoding)
        raise BadInputError(f"has no header row with {expected_columns}")

    def iter_numbered_rows(has_quoting: bool) -> Iterator[tuple[int, list[str] | csv.Error]]:
        lines = islice(iter_lines(path, encoding), 1 - negated_header_index, None)
        csv_reader = csv.reader(
            lines, delimiter=delimiter, skipinitialspace=True, strict=True, quotechar='"' if has_quoting else None
        )
        while True:
            line_number = 2 - negated_header_index + csv_reader.line_num
            try:
                yield line_number, next(csv_reader)
            except StopIteration:
                return
            except csv.Error as error:
                yield line_number, error

    # Many TSV files use no quoting, so a cell may start with a literal quotation mark.
    has_quoting = delimiter != "\t" or not any(isinstance(row, csv.Error) for _, row in iter_numbered_rows(True))
    for line_number, row in iter_numbered_rows(has_quoting):
        location = f"{path}:{line_number}"
        try:
            if isinstance(row, csv.Error):
                raise BadInputError(f"is not CSV: {row}; check the quotation marks")
            validate_decoded_text("".join(row), encoding)
            if any(cell.strip() for cell in row[len(header) :]):
                raise BadInputError(f"has more cells than the header; put quotes around a text with “{delimiter}”")
            if len(row) == 1 < len(header) and row[0].strip():
                raise BadInputError(f"has one cell, and the header has {len(header)}")
            yield from _parse_row(location, header, row)
        except BadInputError as error:
            yield Failure(location, str(error))


def read_workbook(path: Path, score_header: HeaderScorer, expected_columns: str) -> Iterator[Row]:
    """Yield the rows of every sheet that has a header. The parameters are those of `read_delimited_file`."""
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_SIZE:
            raise BadInputError(f"decompresses to more than the limit of {MAX_FILE_SIZE >> 20} MiB")
    has_header = False
    with path.open("rb") as file:
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            cell_rows = (row[:_MAX_WORKBOOK_COLUMN_COUNT] for row in sheet.iter_rows(values_only=True))
            rows = enumerate(([_format_cell(value) for value in row] for row in cell_rows), 1)
            first_rows = list(islice(rows, _HEADER_SEARCH_ROW_COUNT))
            header_row_number, header = max(
                first_rows, key=lambda numbered_row: score_header(numbered_row[1]), default=(0, [])
            )
            if score_header(header):
                has_header = True
                for row_number, row in chain(first_rows[header_row_number:], rows):
                    yield from _parse_row(f"{path}:{sheet.title}:{row_number}", header, row)
    if not has_header:
        raise BadInputError(f"has no header row with {expected_columns}")


def _parse_row(location: str, header: Sequence[str], row: Iterable[str]) -> Iterator[Row]:
    """Yield the non-null cells of `row` by column name, or nothing if `row` is empty or repeats the header."""
    cells = {
        name.strip(): cell for name, cell in zip(header, row, strict=False) if cell.strip().lower() not in _NULL_VALUES
    }
    if any(name.lower() != cell.strip().lower() for name, cell in cells.items()):
        column_names = [name.strip().lower() for name in header if name.strip()]
        if duplicate_name := next((name for name in cells if name and column_names.count(name.lower()) > 1), None):
            raise BadInputError(f"has two columns named {duplicate_name!r}")
        yield Row(location, cells)


def _format_cell(value: object) -> str:
    if isinstance(value, date):
        return format_spreadsheet_date(value)
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).replace("_x000D_", "").replace("\r\n", "\n")
