"""Merge, split and rename events at a user's request. Later ingestion preserves these edits."""

from collections.abc import Sequence

from crossclaim.domain.errors import BadInputError, NotFoundError
from crossclaim.domain.events.clustering import generate_event_id
from crossclaim.domain.inputs import MAX_DOCUMENT_COUNT, Filter, RenameRequest, validate_record
from crossclaim.domain.store_status import ChangeKind
from crossclaim.graphdb.change_log import record_changes
from crossclaim.graphdb.documents.queries import get_last_serial
from crossclaim.graphdb.events.assignment import set_event_name, split_event_node
from crossclaim.graphdb.events.queries import get_event_members, resolve_event_ids
from crossclaim.graphdb.filters import build_filter_parameters
from crossclaim.graphdb.store import Transaction
from crossclaim.graphdb.store_state import require_usable_store
from crossclaim.usecases.document_cache import DocumentCache
from crossclaim.usecases.ingestion.link_documents import DocumentLinker


def merge_events(tx: Transaction, event_ids: Sequence[str]) -> str:
    """Merge the other events into the first, and return its id. Their ids then resolve to it."""
    if not 2 <= len(event_ids) <= MAX_DOCUMENT_COUNT:
        raise BadInputError(f"A merge takes from 2 to {MAX_DOCUMENT_COUNT:,} events.")
    target_id, *source_ids = dict.fromkeys(require_event_ids(tx, event_ids))
    require_usable_store(tx)
    DocumentLinker(DocumentCache()).merge_and_link_events(tx, target_id, source_ids, assignment_method="analyst")
    return target_id


def split_event(tx: Transaction, event_id: str, document_ids: Sequence[str]) -> str:
    """Move documents out of an event into a new one, and return its id."""
    (current_id,) = require_event_ids(tx, [event_id])
    (members,) = get_event_members(tx, [(current_id, build_filter_parameters(Filter(), get_last_serial(tx)))])
    if nonmember_ids := set(document_ids) - set(members.edu_counts):
        raise BadInputError(f"The document {min(nonmember_ids)!r} is not in the event {current_id!r}.")
    if not 0 < len(set(document_ids)) < len(members.edu_counts):
        raise BadInputError("A split must move at least one of the event's documents, but not all.")
    new_id = generate_unused_event_id(tx, min(document_ids), current_id)
    split_event_node(tx, current_id, document_ids, new_id)
    change_rows = [(new_id, document_id, current_id) for document_id in sorted(set(document_ids))]
    record_changes(tx, ChangeKind.SPLIT, change_rows)
    return new_id


def rename_event(tx: Transaction, event_id: str, title: str | None) -> str:
    """Set the event's title and return its current id. None restores its earliest document's headline."""
    (current_id,) = require_event_ids(tx, [event_id])
    set_event_name(tx, current_id, validate_record(RenameRequest, {"title": title}).title)
    record_changes(tx, ChangeKind.RENAMED, [(current_id, None, None)])
    return current_id


def require_event_ids(tx: Transaction, event_ids: Sequence[str]) -> list[str]:
    """Return the current id for each of `event_ids`. Raise NotFoundError if one is unknown."""
    current_ids = resolve_event_ids(tx, event_ids)
    if missing_ids := [event_id for event_id in event_ids if event_id not in current_ids]:
        raise NotFoundError(f"No event has the id {missing_ids[0]!r}.")
    return [current_ids[event_id] for event_id in event_ids]


def generate_unused_event_id(tx: Transaction, document_id: str, seed: str) -> str:
    """Derive an event id from `document_id` and `seed`, rehashing while it is a current or former id."""
    while resolve_event_ids(tx, [event_id := generate_event_id(document_id, seed)]):
        seed = event_id
    return event_id
