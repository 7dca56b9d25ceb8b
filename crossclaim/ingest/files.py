"""Read plain or gzip-compressed input files within size limits, and track the location of each record."""

import gzip
import io
import json
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, TextIO, cast

import regex
from pydantic import BaseModel

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import validate_record

MAX_LINE_LENGTH = 8_000_000
MAX_FILE_SIZE = 128 << 20
"""The limit for files that are read into memory at once: characters of JSON, or bytes of a decompressed workbook."""
JSON_LINES_FORMATS = ("jsonl", "ndjson")
READ_ERRORS = (BadInputError, OSError, EOFError, zlib.error, UnicodeError)
_UNDECODED_BYTE_PATTERN = regex.compile(r"[\udc80-\udcff]")


@dataclass(frozen=True)
class Row:
    """An unvalidated record. `where` is its location, such as `file:line` or the file alone."""

    where: str
    value: object


@dataclass(frozen=True)
class Entry[Model: BaseModel]:
    """A validated record. `where` is its location, as in `Row`."""

    where: str
    record: Model


@dataclass(frozen=True)
class Failure:
    """An input that was rejected. `where` is its location, as in `Row`, and `cause` is the error message."""

    where: str
    cause: str

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"


class Note(Failure):
    """A notice that an input was skipped or that a fallback was used. It is reported, but not as an input error."""


def read_validated_json_lines[Model: BaseModel](
    path: Path, model: type[Model], encoding: str = "utf-8"
) -> Iterator[Entry[Model] | Failure]:
    return validate_rows(path, iter_json_lines(path, encoding), model)


def validate_rows[Model: BaseModel](
    path: Path, rows: Iterable[Row | Failure], model: type[Model]
) -> Iterator[Entry[Model] | Failure]:
    """Validate each row against `model`, yielding a `Failure` for an invalid row and continuing with the next.

    A read error ends the iteration with one `Failure` for `path`.
    """
    try:
        for row in rows:
            try:
                yield Entry(row.where, validate_record(model, row.value)) if isinstance(row, Row) else row
            except BadInputError as error:
                yield Failure(row.where, str(error))
    except READ_ERRORS as error:
        yield Failure(str(path), format_read_error(error))


def iter_json_lines(path: Path, encoding: str) -> Iterator[Row | Failure]:
    for line_number, line in enumerate(iter_lines(path, encoding), 1):
        location = f"{path}:{line_number}"
        try:
            if line.strip():
                yield Row(location, json.loads(validate_decoded_text(line, encoding), strict=False))
        except json.JSONDecodeError as error:
            yield Failure(location, f"is not one JSON object on one line: {error.msg} at column {error.colno}")
        except RecursionError, ValueError:
            yield Failure(location, "nests too deeply, or has a number with too many digits")
        except BadInputError as error:
            yield Failure(location, str(error))


def iter_lines(path: Path, encoding: str) -> Iterator[str]:
    """Yield the lines of `path`. Undecodable bytes become surrogates, which `validate_decoded_text` detects."""
    with _open_text(path, encoding) as file:
        for line_number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
            if len(line) > MAX_LINE_LENGTH:
                raise BadInputError(
                    f"has more than {MAX_LINE_LENGTH:,} characters in line {line_number}; reading stopped there"
                )
            yield line.lstrip("\ufeff")


def read_text(path: Path, encoding: str, max_length: int) -> str:
    """Return the text of `path`. An error message omits the file name, which the caller must prepend."""
    try:
        with _open_text(path, encoding) as file:
            text = validate_decoded_text(file.read(max_length + 2).removeprefix("\ufeff"), encoding)
    except READ_ERRORS as error:
        raise BadInputError(format_read_error(error)) from None
    if len(text) > max_length:
        raise BadInputError(f"is longer than the limit of {max_length:,} characters")
    return text


def read_bytes(path: Path, max_bytes: int) -> bytes:
    with open_bytes(path) as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise BadInputError(f"is longer than the limit of {max_bytes:,} bytes")
    return content


def open_bytes(path: Path) -> BinaryIO:
    """Open `path` for binary reading, with gzip decompression if its extension is `.gz`."""
    return cast(BinaryIO, gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb"))


def get_file_format(path: Path) -> str:
    """Return the extension of `path` in lower case, without the dot and ignoring a final `.gz`.

    >>> get_file_format(Path("exports/News.CSV.gz"))
    'csv'
    """
    return Path(path.name.lower().removesuffix(".gz")).suffix[1:]


def validate_decoded_text(text: str, encoding: str) -> str:
    """Return `text`, or raise `BadInputError` if it has a NUL or bytes that `encoding` could not decode."""
    if _UNDECODED_BYTE_PATTERN.search(text):
        raise BadInputError(f"is not {encoding} text; name its encoding with --encoding")
    if "\x00" in text:
        raise BadInputError("has a NUL character, which is not text; if the file is UTF-16, pass --encoding utf-16")
    return text


def format_read_error(error: Exception) -> str:
    if isinstance(error, BadInputError):
        return str(error)
    return f"cannot be read: {getattr(error, 'strerror', None) or error}"


def _open_text(path: Path, encoding: str) -> TextIO:
    return io.TextIOWrapper(open_bytes(path), encoding, "surrogateescape")
