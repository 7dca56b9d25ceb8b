"""Read documents from the user's input sources: paths, URLs, standard input and mappings."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path

from crossclaim.domain.inputs import DocumentInput
from crossclaim.ingest.files import Entry, Failure, Row
from crossclaim.ingest.http_fetcher import ALL_NETWORKS, HttpFetcher
from crossclaim.ingest.records import ReadOptions, parse_documents
from crossclaim.ingest.sources import read_path, read_stream, read_url
from crossclaim.runtime.settings import Settings

Source = str | PathLike[str] | Mapping[str, object]


def read_sources(
    sources: Iterable[Source], read_options: ReadOptions, settings: Settings
) -> Iterator[Entry[DocumentInput] | Failure]:
    """Yield an entry or a failure for each document in `sources`.

    A URL in `sources` may have any address that this machine can reach. A feed's links are fetched with the
    restrictions of `settings.allowed_networks`.
    """
    restricted_fetcher = HttpFetcher(settings.allowed_networks)
    for index, source in enumerate(sources):
        if source == "-":
            yield from read_stream(sys.stdin.buffer, "standard input", read_options, restricted_fetcher)
        elif isinstance(source, str) and source.lower().startswith(("http://", "https://")):
            yield from read_url(source, read_options, HttpFetcher(ALL_NETWORKS), restricted_fetcher)
        elif isinstance(source, str | PathLike):
            yield from read_path(Path(source), read_options, restricted_fetcher)
        else:
            yield from parse_documents([Row(f"record {index}", source)].copy, read_options)
