"""Value types for ingestion jobs, which have one item per submitted document."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum

from crossclaim.domain.inputs import DocumentInput
from crossclaim.domain.text.dates import parse_timestamp


class ItemState(StrEnum):
    QUEUED = "queued"
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Item:
    index: int
    document_id: str | None
    state: ItemState
    cause: str | None


@dataclass(frozen=True)
class Job:
    id: str
    created: str
    items: tuple[Item, ...]

    @property
    def counts(self) -> dict[str, int]:
        state_counts = Counter(item.state for item in self.items)
        return {state.value: state_counts[state] for state in ItemState}


@dataclass(frozen=True)
class Lease:
    """A worker's temporary hold on a job item.

    `accepted_microseconds` is the submission time since the Unix epoch, and orders the items.
    """

    item_id: str
    holder_id: str
    document: DocumentInput
    should_replace: bool
    accepted_microseconds: int

    @property
    def fetch_time(self) -> str:
        """`document.fetched` if it is set, else the submission time, in ISO 8601 and UTC."""
        if self.document.fetched:
            return parse_timestamp(self.document.fetched).astimezone(UTC).isoformat()
        return datetime.fromtimestamp(self.accepted_microseconds / 1e6, UTC).isoformat()
