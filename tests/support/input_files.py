"""Read files through the same code path as `ingest`."""

from crossclaim.ingest.files import Failure
from crossclaim.ingest.http_fetcher import HttpFetcher
from crossclaim.ingest.records import ReadOptions
from crossclaim.ingest.sources import read_path


def read_entries(path, encoding="utf-8", **options):
    return list(read_path(path, ReadOptions(encoding, **options), HttpFetcher()))


def read_records(path, content, **options):
    """Write `content` to `path`, and return each record's non-default fields, or the message of a failure."""
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [
        str(entry) if isinstance(entry, Failure) else entry.record.model_dump(exclude_defaults=True)
        for entry in read_entries(path, **options)
    ]


def read_texts(path, content, **options):
    """Write `content` to `path`, and return each record's text, or the message of a failure."""
    return [record if isinstance(record, str) else record["text"] for record in read_records(path, content, **options)]
