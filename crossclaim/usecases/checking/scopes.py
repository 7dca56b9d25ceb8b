"""Select the stored documents that a claim is checked against."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.errors import NotFoundError
from crossclaim.domain.inputs import CheckRequest, Filter
from crossclaim.domain.text.dates import is_after
from crossclaim.domain.text.mentions import extract_mention_keys
from crossclaim.graphdb.documents.queries import count_undated_documents, get_last_serial
from crossclaim.graphdb.events.queries import get_event_members, get_events
from crossclaim.graphdb.filters import build_filter_parameters
from crossclaim.graphdb.search import search_documents, search_event_documents
from crossclaim.graphdb.store import Transaction
from crossclaim.graphdb.store_state import require_usable_store
from crossclaim.usecases.document_cache import DocumentCache
from crossclaim.usecases.events.editing import require_event_ids

if TYPE_CHECKING:
    from crossclaim.models.checking.claim import Claim

MAX_SCOPE_DOCUMENT_COUNT = 500
"""In larger events, only this many documents nearest to the claim are searched."""
MAX_SCOPE_EVENT_COUNT = 3
_SEARCH_LIMIT = 40
_MAX_SCORE_MARGIN = 0.25
"""An event is in scope if its score is at most this far below the best score."""
_SHARED_KEY_WEIGHT = 0.15
"""The score bonus for a document that mentions all of the claim's names and numbers."""


class Scope:
    """The stored documents that a request selects. An empty id list selects none, and not the whole store."""

    def __init__(self, tx: Transaction, request: CheckRequest, document_cache: DocumentCache) -> None:
        require_usable_store(tx)
        self._document_cache, self._as_of, self._is_whole_store = document_cache, request.as_of, request.is_unscoped
        self._event_ids = require_event_ids(tx, request.event_ids) if request.event_ids else []
        listed_documents = document_cache.load_documents(tx, request.document_ids or [])
        if missing_ids := set(request.document_ids or ()) - {document.id for document in listed_documents}:
            raise NotFoundError(f"No document has the id {min(missing_ids)!r}.")
        self._listed_documents = self._filter_published(listed_documents)
        self._filter_parameters = None
        self.undated_count = sum(not document.published for document in listed_documents) if request.as_of else 0
        if (document_filter := request.effective_filter) != Filter():
            self._filter_parameters = filter_parameters = build_filter_parameters(document_filter, get_last_serial(tx))
            members = get_event_members(tx, [(event_id, filter_parameters) for event_id in set(self._event_ids)])
            if self._is_whole_store:
                self.undated_count += count_undated_documents(tx, filter_parameters)
            else:
                self.undated_count += sum(count for _, count in members)

    def load_document_groups(
        self, tx: Transaction, claim: Claim
    ) -> list[tuple[tuple[str, str] | None, list[ParsedDocument]]]:
        """Return the groups of documents to check `claim` against, each as (event, documents).

        For the whole store, each matching event is a group, best first, and `event` is its id and title. Otherwise
        there is one group, and `event` is None.
        """
        if not self._is_whole_store:
            members = self._load_event_documents(tx, self._event_ids, claim) if self._event_ids else []
            return [(None, list({document.id: document for document in (*self._listed_documents, *members)}.values()))]
        event_ids = self._find_matching_event_ids(tx, claim)
        events_by_id = get_events(tx, event_ids)
        return [
            ((event_id, events_by_id[event_id].title), self._load_event_documents(tx, [event_id], claim))
            for event_id in event_ids
            if event_id in events_by_id
        ]

    def _find_matching_event_ids(self, tx: Transaction, claim: Claim) -> list[str]:
        """Return the ids of the best events, scored by their nearest EDU or document plus shared mention keys."""
        keys = extract_mention_keys(claim.text)
        search_hits = search_documents(
            tx, claim.vector, keys, _SEARCH_LIMIT, self._filter_parameters, count_shared_keys=True
        )
        hits = {hit.id: hit for hit in search_hits}
        scores: dict[str, float] = {}
        for document in self._filter_published(self._document_cache.load_documents(tx, list(hits))):
            hit = hits[document.id]
            similarity = max(float((document.graph.edu_vectors @ claim.vector).max()), hit.cosine)
            score = similarity + _SHARED_KEY_WEIGHT * hit.shared_key_count / max(len(keys), 1)
            scores[hit.event_id] = max(scores.get(hit.event_id, -1), score)
        ranked_ids = sorted(scores, key=lambda event_id: (-scores[event_id], event_id))[:MAX_SCOPE_EVENT_COUNT]
        return [event_id for event_id in ranked_ids if scores[event_id] >= scores[ranked_ids[0]] - _MAX_SCORE_MARGIN]

    def _load_event_documents(self, tx: Transaction, event_ids: Sequence[str], claim: Claim) -> list[ParsedDocument]:
        neighbors = search_event_documents(
            tx, event_ids, claim.vector, MAX_SCOPE_DOCUMENT_COUNT, self._filter_parameters
        )
        neighbor_ids = sorted(neighbor.id for neighbor in neighbors)
        return self._filter_published(self._document_cache.load_documents(tx, neighbor_ids))

    def _filter_published(self, parsed_documents: list[ParsedDocument]) -> list[ParsedDocument]:
        """Return the documents that were published by `as_of`, or all of them if it is not set."""
        as_of = self._as_of
        return [
            document
            for document in parsed_documents
            if not as_of or (document.published and not is_after(document.published, as_of))
        ]
