"""Read the files and URLs that arrive through the API."""

import base64
import binascii
import io
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import MAX_DOCUMENT_COUNT, MAX_REQUEST_BYTES, DocumentInput
from crossclaim.ingest.files import MAX_FILE_SIZE, Entry, Failure, Note
from crossclaim.ingest.http_fetcher import HttpFetcher
from crossclaim.ingest.records import ReadOptions
from crossclaim.ingest.sources import read_stream, read_url

MAX_URL_COUNT = 20
ReadResult = Entry[DocumentInput] | Failure


def read_uploaded_files(
    files: Sequence[tuple[str, str]], options: ReadOptions, fetcher: HttpFetcher
) -> list[ReadResult]:
    """Read the documents in `files`, which are pairs of a file name and base64-encoded content."""

    def read_file(name: str, content: str) -> Iterator[ReadResult]:
        try:
            stream = io.BytesIO(base64.b64decode(content, validate=True))
        except binascii.Error, ValueError:
            return iter([Failure(name, "is not in base64")])
        return read_stream(stream, name, options, fetcher, MAX_FILE_SIZE)

    return _collect_within_limits(result for name, content in files for result in read_file(name[:200], content))


def read_submitted_urls(urls: Sequence[str], fetcher: HttpFetcher) -> list[ReadResult]:
    if len(urls) > MAX_URL_COUNT:
        raise BadInputError(f"One request takes at most {MAX_URL_COUNT} URLs.")
    with ThreadPoolExecutor(5) as pool:
        result_lists = pool.map(
            lambda url: _collect_within_limits(read_url(url, ReadOptions(), fetcher, fetcher)), urls
        )
        return _collect_within_limits(chain.from_iterable(result_lists))


def to_job_items(results: Sequence[ReadResult]) -> list[DocumentInput | BadInputError]:
    """Return the record of each entry and an error for each failure. Notes are dropped."""
    return [
        result.record if isinstance(result, Entry) else BadInputError(str(result))
        for result in results
        if not isinstance(result, Note)
    ]


def _collect_within_limits(results: Iterable[ReadResult]) -> list[ReadResult]:
    """Return `results` as a list. Raise BadInputError once their count or text length exceeds the request limit."""
    accepted_results, total_length = [], 0
    for result in results:
        accepted_results.append(result)
        total_length += len(result.record.text) if isinstance(result, Entry) else 0
        if len(accepted_results) > MAX_DOCUMENT_COUNT or total_length > MAX_REQUEST_BYTES:
            raise BadInputError(
                f"One request takes at most {MAX_DOCUMENT_COUNT:,} reports, "
                f"with {MAX_REQUEST_BYTES:,} characters in all. "
                "Use `crossclaim ingest` for more. Nothing was added."
            )
    return accepted_results
