"""Read the articles in a WARC archive."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed

from crossclaim.domain.errors import BadInputError
from crossclaim.ingest.files import Failure, Note, Row, open_bytes
from crossclaim.ingest.formats.articles import (
    MAX_PAGE_BYTES,
    NoArticleError,
    Record,
    decode_page,
    read_page,
    read_pdf,
    require_page_size,
)


def read_archive(path: Path, encoding: str) -> Iterator[Row | Failure]:
    """Yield a row for each HTML, PDF or plain-text article. Skip requests, images, redirects and other records."""
    try:
        with open_bytes(path) as file:
            for warc_record in ArchiveIterator(file):
                url = (warc_record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")
                try:
                    if article := _extract_article(warc_record, url, encoding):
                        fetched_at = warc_record.rec_headers.get_header("WARC-Date")
                        yield Row(f"{path}: {url}", article | {"url": url, "fetched": fetched_at})
                except BadInputError as error:
                    failure_type = Note if isinstance(error, NoArticleError) else Failure
                    yield failure_type(f"{path}: {url}", str(error))
            # Raises for a truncated gzip file, which warcio treats as a normal end of file.
            file.read(1)
    except ArchiveLoadFailed:
        raise BadInputError("is not a whole WARC archive") from None


def _extract_article(warc_record: Any, url: str, encoding: str) -> Record | None:
    """Return the article in `warc_record`, or None if its record type, HTTP status, content type or URL is skipped."""
    http_headers = warc_record.http_headers
    if warc_record.rec_type not in ("response", "resource", "conversion"):
        return None
    if http_headers and http_headers.get_statuscode() != "200":
        return None
    content_type = (http_headers.get_header("Content-Type") if http_headers else warc_record.content_type) or ""
    is_plain_text = warc_record.rec_type == "conversion" and "text/plain" in content_type
    is_supported = is_plain_text or "html" in content_type.lower() or "application/pdf" in content_type
    if not is_supported or not url.startswith("http"):
        return None
    content = warc_record.content_stream().read(MAX_PAGE_BYTES + 1)
    require_page_size(content)
    warc_record.raw_stream.read(MAX_PAGE_BYTES)
    if warc_record.raw_stream.limit or warc_record.rec_headers.get_header("WARC-Truncated"):
        raise BadInputError("is truncated in the archive")
    if "application/pdf" in content_type:
        return read_pdf(content)
    text = decode_page(content, content_type, encoding)
    return {"text": text.strip()} if is_plain_text else read_page(text, url)
