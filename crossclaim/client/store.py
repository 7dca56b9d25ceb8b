"""The `Store` handle that `crossclaim.open` returns."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from crossclaim.client import responses
from crossclaim.client.connection import Connection
from crossclaim.client.dictionary import StoredDictionary
from crossclaim.client.events import StoredEvent
from crossclaim.client.ingestion import IngestResult, ProgressCallback, ingest_entries
from crossclaim.client.jobs_and_feeds import StoredFeeds, StoredJobs
from crossclaim.client.notebook import Verdict
from crossclaim.client.pagination import Listing, fetch_listing
from crossclaim.domain.definitions.justifications import Justification
from crossclaim.domain.documents import Document, Event, Version
from crossclaim.domain.errors import NotFoundError, UnavailableError
from crossclaim.domain.events.query_results import Quote
from crossclaim.domain.inputs import CheckRequest, JustifyRequest, validate_record
from crossclaim.domain.store_status import Change, Status
from crossclaim.runtime.atomic_write import write_atomically
from crossclaim.runtime.settings import Settings, is_url, load_settings

if TYPE_CHECKING:
    from crossclaim.client.input_sources import Source


class Store:
    """A handle on a store.

    Opening it starts the home directory's server if that is not running. The server stops when its last handle is
    closed.
    """

    def __init__(self, home: str | PathLike[str] | None = None, *, settings: Settings | None = None) -> None:
        setting_name = "url" if isinstance(home, str) and is_url(home) else "home"
        self._settings = settings or load_settings(**{setting_name: home})
        self._connection = Connection(self._settings)
        self.jobs, self.feeds = StoredJobs(self._connection), StoredFeeds(self._connection)
        self.dictionary = StoredDictionary(self._connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def query(self, query: str, **variables: object) -> dict[str, Any]:
        """Run any GraphQL operation and return its `data`."""
        return self._connection.execute_query(query, **variables)

    def ingest(
        self,
        sources: Source | Iterable[Source],
        *,
        replace: bool = False,
        wait: bool = True,
        progress: ProgressCallback | None = None,
        **read_options: Any,
    ) -> IngestResult:
        """Add files and directories by path, pages and feeds by URL, and records as mappings with a `text` key.

        The `read_options` keywords are `encoding`, `columns`, `date_order` and `kind`. If `wait` is true, block until
        the documents are linked and assigned to events.
        """
        from crossclaim.client.input_sources import read_sources
        from crossclaim.ingest.records import ReadOptions

        self._connection.require_model_options()
        source_list = [sources] if isinstance(sources, str | PathLike | Mapping) else sources
        entries = read_sources(source_list, ReadOptions(**read_options), self._settings)
        return ingest_entries(self._connection, entries, progress, replace=replace, wait=wait)

    def check(
        self,
        claim: str,
        *,
        events: Sequence[str] | None = None,
        documents: Sequence[str] | None = None,
        texts: Sequence[str] | None = None,
        as_of: str | None = None,
        **filter: Any,
    ) -> Verdict:
        """Check `claim` against all of `events`, `documents` and `texts`; if none is given, against the whole store."""
        self._connection.require_model_options()
        scope = {"event_ids": events, "document_ids": documents, "texts": texts, "filter": filter, "as_of": as_of}
        request = validate_record(CheckRequest, {"claim": claim, **scope})
        query = f"""
        query($claim: String!, $event_ids: [ID!], $document_ids: [ID!], $texts: [String!], $filter: Filter,
              $as_of: String) {{
            check(claim: $claim, eventIds: $event_ids, documentIds: $document_ids, texts: $texts, filter: $filter,
                  asOf: $as_of) {{
                {responses.VERDICT_FIELDS}
            }}
        }}"""
        return responses.parse_verdict(self.query(query, **request.model_dump())["check"])

    def audit(self, verdicts: Sequence[Verdict]) -> str:
        """Return a self-contained HTML page of `verdicts` on stored documents, with full sentences, URLs and dates."""
        from crossclaim.ingest.export.html_report import get_cited_document_ids, render_audit_page

        document_ids = {document_id for verdict in verdicts for document_id in get_cited_document_ids(verdict)}
        documents = map(self.document, document_ids)
        sources: dict[str | int, Document] = {document.id: document for document in documents if document}
        return render_audit_page([(verdict, sources) for verdict in verdicts])

    def justify(self, text: str, hypothesis: str) -> Justification:
        """Find definition paths with the store's glossaries and wordnets, without a neural verdict."""
        query = f"""query($text: String!, $hypothesis: String!) {{
            justify(text: $text, hypothesis: $hypothesis) {{ {responses.JUSTIFICATION_FIELDS} }}
        }}"""
        self._connection.require_model_options()
        request = validate_record(JustifyRequest, {"text": text, "hypothesis": hypothesis})
        return responses.parse_justification(self.query(query, **request.model_dump())["justify"])

    def events(self, search: str | None = None, **filter: Any) -> Listing[Event]:
        """List the events, or those that match `search`.

        In every method, the `filter` keywords are `since`, `until`, `languages`, `sources` and `copies`.
        """
        return fetch_listing(self._connection, Event, "events", filter, search=search)

    def passages(self, search: str, **filter: Any) -> Listing[Quote]:
        """List the sentences that match `search` in any language, best match first."""
        return fetch_listing(self._connection, Quote, "passages", filter, search=search)

    def documents(self, **filter: Any) -> Listing[Document]:
        return fetch_listing(self._connection, Document, "documents", filter)

    def event(self, id: str) -> StoredEvent:
        return StoredEvent(self._connection, id)

    def document(self, id: str) -> Document | None:
        query = f"query($id: ID!) {{ document(id: $id) {{ {responses.DOCUMENT_FIELDS} }} }}"
        node = self.query(query, id=id)["document"]
        return node and Document(**node)

    def rs3(self, id: str) -> str:
        """Return a document's text and RST tree as the content of an .rs3 file."""
        if not (node := self.query("query($id: ID!) { document(id: $id) { rs3 } }", id=id)["document"]):
            raise NotFoundError(f"No document has the id {id!r}.")
        return node["rs3"]

    def delete(self, ids: Sequence[str]) -> int:
        """Delete the documents `ids`, and return how many of them existed."""
        return self.query("mutation($ids: [ID!]!) { deleteDocuments(ids: $ids) }", ids=ids)["deleteDocuments"]

    def versions(self, id: str) -> list[Version]:
        """Return a document's previous versions, oldest first."""
        query = "query($id: ID!) { document(id: $id) { versions { text hash fetched published title url } } }"
        if not (node := self.query(query, id=id)["document"]):
            raise NotFoundError(f"No document has the id {id!r}.")
        return [Version(**version) for version in node["versions"]]

    def changes(self, since: str | None = None) -> Iterator[Change]:
        """Iterate over the changes after the one whose `cursor` is `since`, or over all if `since` is None."""
        query = f"""query($since: String, $after: String) {{
            changes(since: $since, after: $after, first: 1000) {{
                nodes {{ {_format_field_names(Change)} }} {responses.PAGE_INFO_FIELDS}
            }}
        }}"""
        return (Change(**node) for page in self._connection.iter_pages(query, since=since) for node in page["nodes"])

    def status(self) -> Status:
        return Status(**self.query(f"{{ status {{ {_format_field_names(Status)} }} }}")["status"])

    def backup(self, path: str | PathLike[str]) -> None:
        """Write a backup to `path` with mode 0600. An existing file is replaced only once the backup is complete."""
        try:
            with write_atomically(Path(path), 0o600) as temporary_path, temporary_path.open("wb") as file:
                self._connection.download_file("/backup", file)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise UnavailableError(f"Cannot write {path}: {error.strerror}.") from None

    def restore(self, path: str | PathLike[str]) -> None:
        with Path(path).open("rb") as file:
            self._connection.upload_file("/restore", file)

    def purge(self) -> None:
        """Erase deleted documents from the files in the home directory. Requests block until this finishes."""
        from crossclaim.runtime.processes.purge import request_purge

        request_purge(self._settings)

    def reindex(self, progress: ProgressCallback | None = None) -> int:
        """Reanalyze the outdated documents with this release's models, wait for that, and return their count."""
        self._connection.require_model_options()
        outdated_count = self.status().outdated
        self.query("mutation { reindex }")
        while (status := self.status()).outdated or "reindex" in (status.paused or ""):
            if status.paused and "reindex" not in status.paused:
                raise UnavailableError(status.paused)
            if progress:
                progress(outdated_count - status.outdated, outdated_count)
            time.sleep(0.5)
        return outdated_count


def _format_field_names(node_type: type) -> str:
    return " ".join(node_type.__annotations__)
