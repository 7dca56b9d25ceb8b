"""Parse RSS and Atom feeds, and fetch the articles that their entries link to."""

import contextlib
import hashlib
import io
from collections import Counter
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import feedparser
import regex

from crossclaim.domain.errors import BadInputError
from crossclaim.domain.identity import get_url_key
from crossclaim.domain.inputs import MAX_NAME_LENGTH
from crossclaim.domain.text.date_parsing import parse_date
from crossclaim.ingest.files import Failure, Note, Row
from crossclaim.ingest.formats.articles import Record, decode_page, extract_plain_text, read_page, require_page_size
from crossclaim.ingest.http_fetcher import HttpFetcher

MAX_ENTRY_COUNT = 1000
_MAX_CONCURRENT_FETCH_COUNT = 6
_ROOT_TAG_PATTERN = regex.compile(rb"<(?:rss|feed|rdf:RDF)[\s>]")


@dataclass(frozen=True)
class FeedEntry:
    record: Record
    has_full_text: bool
    """Whether the feed contains the article's text rather than only a summary."""
    fingerprint: str
    """A hash of `record` and the entry's update time, which detects a changed entry."""


def is_feed(content: bytes) -> bool:
    """Return whether the first 4,000 bytes of `content` have a feed's root tag that no `<html` tag precedes."""
    return (
        bool(_ROOT_TAG_PATTERN.search(content[:4000]))
        and b"<html" not in content[:4000].lower().partition(b"<rss")[0].partition(b"<feed")[0]
    )


def parse_feed(
    content: bytes, url: str | None = None, content_type: str | None = None, encoding: str = "utf-8"
) -> list[FeedEntry]:
    """Return the entries of the feed `content` in reverse order: oldest first, if the feed lists the newest first.

    >>> content = b'''<rss version="2.0"><channel><title>Halden Post</title>
    ...     <item><title>Bridge reopens</title><link>https://example.com/reopens</link></item>
    ...     <item><title>Bridge closes</title><link>https://example.com/closes</link></item>
    ... </channel></rss>'''
    >>> [(entry.record["title"], entry.record["source"]) for entry in parse_feed(content)]
    [('Bridge closes', 'Halden Post'), ('Bridge reopens', 'Halden Post')]
    """
    text = decode_page(content, content_type, encoding)
    if "<!ENTITY" in text:
        raise BadInputError("declares XML entities, which a feed does not need")
    headers = {"content-type": "application/xml; charset=utf-8", "content-location": url or ""}
    feed = feedparser.parse(io.BytesIO(text.strip().encode()), response_headers=headers, sanitize_html=False)
    if not feed.get("version") or not regex.search(r"</(?:rss|feed|rdf:RDF)>|<(?:rss|feed)[^>]*/>", text):
        raise BadInputError("is not a whole RSS or Atom feed")
    if len(feed.entries) > MAX_ENTRY_COUNT:
        raise BadInputError(f"has more than the limit of {MAX_ENTRY_COUNT:,} entries")
    source = feed.feed.get("title") or urlsplit(url or "").hostname or ""
    # An entry is identified by the shortest prefix of its link, guid and title that no other entry has.
    keys = [
        (get_url_key(link := entry.get("link")) or link, entry.get("id"), entry.get("title")) for entry in feed.entries
    ]
    prefix_counts = Counter(key[:length] for key in keys for length in (1, 2, 3))
    shared_prefix_lengths = [sum(prefix_counts[key[:length]] > 1 for length in (1, 2, 3)) for key in keys]
    return [
        _parse_entry(entry, source, url, shared_length)
        for entry, shared_length in zip(feed.entries, shared_prefix_lengths, strict=True)
    ][::-1]


def fetch_entry_rows(
    entries: Collection[FeedEntry], feed_location: str, fetcher: HttpFetcher
) -> Iterator[tuple[FeedEntry, list[Row | Failure]]]:
    """Yield each entry with its rows, fetching the linked page if the feed has only a summary.

    If that fails, the rows are the summary, marked as a teaser, and a `Note` with the cause.
    """

    def fetch_rows(entry: FeedEntry) -> tuple[FeedEntry, list[Row | Failure]]:
        link = entry.record["url"]
        location = str(link or f"{feed_location}: {entry.record['title']}")
        if entry.has_full_text or not link or entry.record["id"]:
            return entry, [Row(location, entry.record)]
        try:
            response = fetcher.fetch_url(location)
            require_page_size(response.content or b"")
            html = decode_page(response.content or b"", response.headers.get("content-type"), "utf-8")
            page_record = read_page(html, location)
        except BadInputError as error:
            return entry, [
                Row(location, entry.record | {"teaser": True}),
                Note(location, f"{error}, so the feed's summary is used"),
            ]
        feed_fields = {name: value for name, value in entry.record.items() if value and name != "text"}
        return entry, [Row(location, page_record | feed_fields | {"fetched": response.fetched_at})]

    with ThreadPoolExecutor(_MAX_CONCURRENT_FETCH_COUNT) as pool:
        yield from pool.map(fetch_rows, entries)


def _parse_entry(entry: Any, source: str, url: str | None, shared_prefix_length: int) -> FeedEntry:
    """Convert the feedparser `entry` to a `FeedEntry`.

    `shared_prefix_length` is the length of the prefix of (link, guid, title) that another entry has too. For example,
    the entries of a live blog share their link.
    """
    title = _extract_text(entry.get("title_detail"))
    contents = [_extract_text(detail) for detail in entry.get("content", ())]
    body = max([*contents, _extract_text(entry.get("summary_detail"))], key=len)
    link = entry.get("link", "")
    link = link if link.startswith(("http://", "https://")) else None
    id_suffixes = (entry.get("id") or title, title, hashlib.sha256(body.encode(errors="replace")).hexdigest()[:16])
    suffix = id_suffixes[max(shared_prefix_length - 1, 0)]
    record: Record = {
        "text": body if body.startswith(title) else f"{title}\n{body}".strip(),
        "title": title[:MAX_NAME_LENGTH],
        "url": link,
        "source": source[:MAX_NAME_LENGTH],
        "id": f"{link or url or source}#{suffix}" if shared_prefix_length or not get_url_key(link) else None,
    }
    for date_field in ("updated", "published"):
        with contextlib.suppress(ValueError):
            # In a feed, CST means US Central Standard Time.
            record["published"] = parse_date(dict(entry).get(date_field, "").replace(" CST", " -0600"))
    fingerprint = hashlib.sha256(repr((record, dict(entry).get("updated"))).encode(errors="replace")).hexdigest()[:16]
    return FeedEntry(record, any(contents), fingerprint)


def _extract_text(detail: Any) -> str:
    """Return the plain text of a feedparser `detail` mapping, or "" if it is None."""
    value = detail.get("value", "") if detail else ""
    return extract_plain_text(value) if value and "html" in detail.get("type", "") else value.strip()
