"""Read documents from a file, a directory, a stream or a URL, with the reader for each file format."""

import io
import mimetypes
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import BinaryIO
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import MAX_TEXT_LENGTH, DocumentInput
from crossclaim.ingest.files import (
    MAX_FILE_SIZE,
    MAX_LINE_LENGTH,
    READ_ERRORS,
    Entry,
    Failure,
    Note,
    Row,
    format_read_error,
    get_file_format,
    open_bytes,
    read_bytes,
    read_text,
)
from crossclaim.ingest.formats import articles, feeds, json_files, tables, warc
from crossclaim.ingest.formats.rs3 import read_rs3
from crossclaim.ingest.http_fetcher import FetchResult, HttpFetcher
from crossclaim.ingest.records import ReadOptions, parse_documents

ReadResults = Iterator[Entry[DocumentInput] | Failure]
FormatReader = Callable[[Path, ReadOptions, HttpFetcher], Iterable[Row | Failure]]

_EXPECTED_COLUMNS = "a column for the text; name it with --column text=NAME"


def _make_single_record_reader(read_record: Callable[[Path, str], articles.Record]) -> FormatReader:
    return lambda path, options, _: [Row(str(path), read_record(path, options.encoding))]


def _read_html_file(path: Path, encoding: str) -> articles.Record:
    return articles.read_page(articles.decode_page(read_bytes(path, articles.MAX_PAGE_BYTES), None, encoding))


def _read_rs3_file(path: Path, encoding: str) -> articles.Record:
    """Read an .rs3 file. Its XML declaration sets the encoding, unless `encoding` differs from the default, utf-8."""
    content = read_bytes(path, MAX_LINE_LENGTH) if encoding == "utf-8" else read_text(path, encoding, MAX_LINE_LENGTH)
    return read_rs3(content)


def _read_feed_file(path: Path, options: ReadOptions, fetcher: HttpFetcher) -> Iterator[Row | Failure]:
    entries = feeds.parse_feed(read_bytes(path, articles.MAX_PAGE_BYTES), encoding=options.encoding)
    return (row for _, rows in feeds.fetch_entry_rows(entries, str(path), fetcher) for row in rows)


_READERS_BY_FORMATS: dict[tuple[str, ...], FormatReader] = {
    ("jsonl", "ndjson"): lambda path, options, _: json_files.read_json_lines(path, options),
    ("json",): lambda path, options, _: json_files.read_json(path, options),
    ("csv", "tsv", "tab"): lambda path, options, _: tables.read_delimited_file(
        path, options.encoding, options.count_recognized_fields, _EXPECTED_COLUMNS
    ),
    ("xlsx", "xlsm"): lambda path, options, _: tables.read_workbook(
        path, options.count_recognized_fields, _EXPECTED_COLUMNS
    ),
    ("txt", "text", ""): _make_single_record_reader(
        lambda path, encoding: {"text": read_text(path, encoding, MAX_TEXT_LENGTH).rstrip()}
    ),
    ("md", "markdown"): _make_single_record_reader(
        lambda path, encoding: articles.read_markdown(read_text(path, encoding, 2 * MAX_TEXT_LENGTH))
    ),
    ("pdf",): _make_single_record_reader(lambda path, _: articles.read_pdf(read_bytes(path, articles.MAX_PDF_BYTES))),
    ("html", "htm", "xhtml"): _make_single_record_reader(_read_html_file),
    ("rss", "atom", "xml"): _read_feed_file,
    ("warc", "wet"): lambda path, options, _: warc.read_archive(path, options.encoding),
    ("rs3",): _make_single_record_reader(_read_rs3_file),
}
_READER_BY_FORMAT = {
    file_format: reader for file_formats, reader in _READERS_BY_FORMATS.items() for file_format in file_formats
}
_SUPPORTED_FORMATS = ", ".join(file_formats[0] for file_formats in _READERS_BY_FORMATS)


def read_path(path: Path, options: ReadOptions, fetcher: HttpFetcher) -> ReadResults:
    """Yield the documents in the file `path`, or in all files under the directory `path`, sorted by path.

    Hidden files, `~$` lock files and the `*_files` asset directories of saved web pages are skipped.
    """
    if not path.is_dir():
        yield from _read_file(path, options, fetcher)
        return
    for file_path in sorted(path.rglob("*")):
        *directory_names, file_name = file_path.relative_to(path).parts
        is_hidden_or_lock_file = any(part.startswith((".", "~$")) for part in (*directory_names, file_name))
        is_page_asset = any(directory_name.endswith("_files") for directory_name in directory_names)
        if is_hidden_or_lock_file or is_page_asset:
            continue
        file_format = get_file_format(file_path)
        if file_path.is_file() and (options.kind or (file_format and file_format in _READER_BY_FORMAT)):
            yield from _read_file(file_path, options, fetcher)
        elif not file_path.is_dir():
            yield Note(str(file_path), "is not in a supported file format, and was skipped")


def read_stream(
    stream: BinaryIO, name: str, options: ReadOptions, fetcher: HttpFetcher, max_bytes: int | None = None
) -> ReadResults:
    """Yield the documents in `stream`, which may be gzip data that decompresses to at most `max_bytes`.

    `name` is the file name in their locations. The format is `options.kind`, else the extension of `name`, else the one
    detected from the first bytes.
    """
    with tempfile.TemporaryDirectory() as temporary_directory:
        with (path := Path(temporary_directory, "stream")).open("w+b") as file:
            shutil.copyfileobj(stream, file)
            file.seek(0)
            first_bytes = file.read(4000)
        if first_bytes.startswith(b"\x1f\x8b"):
            path = path.rename(path.with_suffix(".gz"))
            try:
                with open_bytes(path) as decompressed_file:
                    first_bytes = decompressed_file.read(4000)
                    if max_bytes and decompressed_file.seek(max_bytes + 1) > max_bytes:
                        raise BadInputError(f"decompresses to more than the limit of {max_bytes >> 20} MiB")
            except READ_ERRORS as error:
                yield Failure(name, format_read_error(error))
                return
        file_format = options.kind or get_file_format(Path(name)) or _detect_format(first_bytes)
        for result in _read_file(path, replace(options, kind=file_format), fetcher):
            yield replace(result, where=result.where.replace(str(path), name, 1))


def read_url(url: str, options: ReadOptions, url_fetcher: HttpFetcher, link_fetcher: HttpFetcher) -> ReadResults:
    """Yield the documents at `url`. `url_fetcher` fetches `url`, and `link_fetcher` the pages that a feed links to."""
    return _catch_read_errors(url, lambda: _read_response(url, url_fetcher.fetch_url(url), options, link_fetcher))


def _read_response(url: str, response: FetchResult, options: ReadOptions, fetcher: HttpFetcher) -> ReadResults:
    content, content_type = response.content or b"", response.headers.get("content-type", "")
    url_format = get_file_format(Path(PurePosixPath(urlsplit(response.url).path).name))
    mime_format = (mimetypes.guess_extension(content_type.partition(";")[0].strip()) or "")[1:]
    uses_url_format = url_format and url_format in _READER_BY_FORMAT and mime_format != "html"
    file_format = options.kind or (url_format if uses_url_format else mime_format)
    if feeds.is_feed(content):
        entries = feeds.parse_feed(content, response.url, content_type, options.encoding)
        rows = [row for _, entry_rows in feeds.fetch_entry_rows(entries, url, fetcher) for row in entry_rows]
        yield from parse_documents(lambda: rows, replace(options, columns={}))
        return
    if file_format == "pdf":
        record = articles.read_pdf(content)
    elif file_format in ("html", "htm", "xhtml", "txt", ""):
        articles.require_page_size(content)
        text = articles.decode_page(content, content_type, options.encoding)
        record = {"text": text.rstrip()} if file_format == "txt" else articles.read_page(text, url)
    else:
        yield from read_stream(io.BytesIO(content), url, replace(options, kind=file_format), fetcher, MAX_FILE_SIZE)
        return
    fetch_fields = {"url": url, "fetched": response.fetched_at}
    yield from parse_documents(lambda: [Row(url, record | fetch_fields)], ReadOptions())


def _read_file(path: Path, options: ReadOptions, fetcher: HttpFetcher) -> ReadResults:
    file_format = options.kind or get_file_format(path)
    if not (reader := _READER_BY_FORMAT.get(file_format)):
        return iter(
            [Failure(str(path), f"is not in one of the supported file formats. They are: {_SUPPORTED_FORMATS}")]
        )
    has_columns = file_format in ("jsonl", "ndjson", "json", "csv", "tsv", "tab", "xlsx", "xlsm")
    row_options = options if has_columns else replace(options, columns={})
    return _catch_read_errors(str(path), lambda: parse_documents(lambda: reader(path, options, fetcher), row_options))


def _catch_read_errors(location: str, read_results: Callable[[], ReadResults]) -> ReadResults:
    """Yield from `read_results`. A read error ends the iteration with one `Failure` at `location`."""
    try:
        yield from read_results()
    except (*READ_ERRORS, zipfile.BadZipFile, ParseError, KeyError, SyntaxError, ValueError) as error:
        yield Failure(location, format_read_error(error))


def _detect_format(first_bytes: bytes) -> str:
    prefix = first_bytes.removeprefix(b"\xef\xbb\xbf").lstrip()
    if prefix.startswith((b"{", b"[{", b"[\n", b"[\r", b"[ ")):
        return "jsonl" if prefix.partition(b"\n")[0].rstrip().endswith(b"}") else "json"
    formats_by_signature = {
        b"%PDF": "pdf",
        b"PK\3\4": "xlsx",
        b"WARC/": "warc",
        b"<": "rss" if feeds.is_feed(first_bytes) else "html",
    }
    return next(
        (file_format for signature, file_format in formats_by_signature.items() if prefix.startswith(signature)), "txt"
    )
