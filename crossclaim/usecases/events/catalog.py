"""List, search, read and edit stored events."""

from collections.abc import Callable, Mapping, Sequence

from crossclaim.domain.aggregates import EventMembers, Overview
from crossclaim.domain.documents import Event
from crossclaim.domain.events.query_results import Quote
from crossclaim.domain.statements.relations import RelationKind
from crossclaim.graphdb.events.aggregates import get_overview
from crossclaim.graphdb.events.queries import (
    get_event_members,
    get_events,
    get_follow_up_ids,
    get_former_event_ids,
    list_event_ids,
    list_ranked_event_keys,
)
from crossclaim.graphdb.events.statement_relations import count_pending_comparisons, prioritize_comparisons
from crossclaim.graphdb.store import GraphStore
from crossclaim.usecases.documents import DocumentSelection
from crossclaim.usecases.events.editing import merge_events, rename_event, split_event
from crossclaim.usecases.events.queries import ComparisonResults, load_comparison_results
from crossclaim.usecases.events.search import SearchQuery, search_events, search_passages


class EventCatalog:
    """A method that takes several ids makes one query, and omits unknown ids from its result."""

    def __init__(self, store: GraphStore, wake_worker: Callable[[], object]) -> None:
        self._read, self._write, self._wake_worker = store.execute_read, store.execute_write, wake_worker

    def list_ids(self, selection: DocumentSelection, after_id: str, limit: int) -> list[str]:
        return self._read(list_event_ids, selection.parameters, after_id, limit)

    def list_ranked_keys(self, selection: DocumentSelection, order: str, after_key: str, limit: int) -> list[str]:
        """Return sort keys for the `order` "latest" or "largest". A key ends in a space and the event's id."""
        return self._read(list_ranked_event_keys, selection.parameters, order, after_key, limit)

    def search_events(self, query: SearchQuery, selection: DocumentSelection) -> dict[str, float]:
        return self._read(search_events, query, selection.parameters)

    def search_passages(self, query: SearchQuery, selection: DocumentSelection) -> dict[Quote, float]:
        return self._read(search_passages, query, selection.parameters)

    def get_events(self, ids: Sequence[str]) -> Mapping[str, Event]:
        return self._read(get_events, ids)

    def get_former_ids(self, ids: Sequence[str]) -> Mapping[str, list[str]]:
        return self._read(get_former_event_ids, ids)

    def get_follow_up_ids(self, ids: Sequence[str]) -> Mapping[str, list[str]]:
        return self._read(get_follow_up_ids, ids)

    def get_members(self, requests: Sequence[tuple[str, DocumentSelection]]) -> list[EventMembers]:
        """Return the selected documents for each (event id, selection) pair."""
        return self._read(get_event_members, [(event_id, selection.parameters) for event_id, selection in requests])

    def get_overview(self, selection: DocumentSelection, ids: Sequence[str] | None) -> Overview:
        return self._read(get_overview, selection.parameters, ids)

    def count_pending_comparisons(self, ids: Sequence[str]) -> Mapping[str, tuple[int, int]]:
        """Map each event to its number of uncompared documents, and the number of those that are not prioritized."""
        return self._read(count_pending_comparisons, ids)

    def prioritize_comparisons(self, event_id: str) -> None:
        """Move the event's uncompared documents to the front of the workers' queue."""
        self._write(prioritize_comparisons, event_id)
        self._wake_worker()

    def load_comparison_results(self, document_ids: Sequence[str], kinds: Sequence[RelationKind]) -> ComparisonResults:
        return self._read(load_comparison_results, document_ids, kinds)

    def merge_events(self, ids: Sequence[str]) -> str:
        return self._write(merge_events, ids)

    def split_event(self, event_id: str, document_ids: Sequence[str]) -> str:
        return self._write(split_event, event_id, document_ids)

    def rename_event(self, event_id: str, title: str | None) -> str:
        return self._write(rename_event, event_id, title)
