"""Value types for a store's status, feeds and change log."""

from dataclasses import dataclass
from enum import StrEnum


class ChangeKind(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    DELETED = "deleted"
    MERGED = "merged"
    SPLIT = "split"
    RENAMED = "renamed"
    DISAGREEMENT = "disagreement"


@dataclass(frozen=True)
class Change:
    """An entry in the change log. It holds only ids, so it retains no text of a deleted document."""

    cursor: str
    kind: str
    at: str
    event: str
    document: str | None
    other: str | None
    """The id of the event that was merged in or split from, or of the other document in a disagreement."""


@dataclass(frozen=True)
class Feed:
    url: str
    minutes: float
    checked: str | None
    error: str | None
    """The error message of the last poll, or None if it had no error."""


@dataclass(frozen=True)
class Status:
    release: str
    documents: int
    events: int
    queued: int
    failed: int
    uncompared: int
    outdated: int
    """The number of documents that were analyzed by models other than the current ones."""
    feeds: int
    workers: int
    paused: str | None
    """The reason why ingestion is paused, or None if it is not."""
