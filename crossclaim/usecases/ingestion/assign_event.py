"""Select a new document's event, the events to merge with it, and the similar documents of other events."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.events.clustering import MIN_RELATED_SIMILARITY, Cluster, select_clusters_to_merge
from crossclaim.domain.events.similarity import compute_similarity_matrix
from crossclaim.domain.text.mentions import extract_mention_keys
from crossclaim.graphdb.events.assignment import EventCandidate, get_event_candidates
from crossclaim.graphdb.search import SearchHit, search_documents
from crossclaim.graphdb.store import Transaction
from crossclaim.usecases.ingestion.link_documents import DocumentLinker

_SEARCH_LIMIT = 16
_MAX_CANDIDATE_EVENT_COUNT = 6
_MIN_HIT_COSINE = 0.35
_MIN_CANDIDATE_SIMILARITY = 0.35


@dataclass(frozen=True)
class EventAssignment:
    events: list[EventCandidate]
    """The stored events that cluster with the document. The others are merged into the first."""
    related_document_ids: list[str]
    """The id of the most similar document in each other related event."""


def find_similar_documents(tx: Transaction, document: ParsedDocument) -> list[SearchHit]:
    """Return the search hits that are similar to `document`.

    Call this before deleting the document's earlier version: `SEARCH` fails on a node that `tx` has deleted.
    """
    hits = search_documents(tx, document.graph.vector, extract_mention_keys(document.graph.text), _SEARCH_LIMIT)
    return [hit for hit in hits if hit.cosine >= _MIN_HIT_COSINE and hit.id != document.id]


def assign_event(
    tx: Transaction,
    linker: DocumentLinker,
    document: ParsedDocument,
    hits: Sequence[SearchHit],
    published: str | None,
    event_id: str | None,
) -> EventAssignment:
    """Cluster `document` with the events of `hits`, which come from `find_similar_documents`.

    `event_id` is the event that the document is already known to belong to, if any.
    """
    hit_documents = linker.load_documents(tx, [hit.id for hit in hits])
    similarities = compute_similarity_matrix([member.features for member in (document, *hit_documents)])[0, 1:]
    best_by_event: dict[str, tuple[float, str]] = {}
    for similarity, hit in sorted(zip(similarities.tolist(), hits, strict=True), reverse=True):
        if similarity >= _MIN_CANDIDATE_SIMILARITY and len(best_by_event) < _MAX_CANDIDATE_EVENT_COUNT:
            best_by_event.setdefault(hit.event_id, (similarity, hit.id))

    candidates = get_event_candidates(tx, [*best_by_event, *filter(None, [event_id])])
    fixed_events = [candidate for candidate in candidates if candidate.id == event_id]
    other_events = [candidate for candidate in candidates if candidate.id != event_id]
    sample_ids = [document_id for candidate in candidates for document_id in candidate.sample_ids]
    samples = linker.load_documents(tx, sample_ids)
    row_by_id = {sample.id: index for index, sample in enumerate(samples, 1)}

    def build_cluster(candidate: EventCandidate) -> Cluster:
        rows = tuple(row_by_id[document_id] for document_id in candidate.sample_ids)
        return Cluster(rows, candidate.document_count, candidate.publication_dates, candidate.is_pinned)

    cluster = Cluster((0,), 1, (date.fromisoformat(published[:10]),) if published else (), is_pinned=bool(event_id))
    cluster = cluster.merge_cluster(build_cluster(fixed_events[0])) if fixed_events else cluster
    matching_indices = select_clusters_to_merge(
        cluster,
        [build_cluster(candidate) for candidate in other_events],
        compute_similarity_matrix([member.features for member in (document, *samples)]),
    )
    events = fixed_events + _sort_by_merge_priority([other_events[index] for index in matching_indices])
    event_ids = {candidate.id for candidate in events}
    related_ids = [
        document_id
        for other_event_id, (similarity, document_id) in best_by_event.items()
        if similarity >= MIN_RELATED_SIMILARITY and other_event_id not in event_ids
    ]
    return EventAssignment(events, related_ids)


def _sort_by_merge_priority(events: Sequence[EventCandidate]) -> list[EventCandidate]:
    """Sort `events` so that the merge target comes first: pinned, then largest, then oldest."""
    return sorted(events, key=lambda event: (not event.is_pinned, -event.document_count, event.first_serial))
