"""Value types for aggregate statistics over documents, and for a document's nearest neighbor."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Tally:
    """The number of documents that have the date, language or source `name`."""

    name: str
    reports: int


@dataclass(frozen=True)
class Overview:
    reports: int
    events: int
    undated: int
    days: list[Tally]
    languages: list[Tally]
    sources: list[Tally]


@dataclass(frozen=True)
class Kinship:
    """The document that is most similar to another document."""

    document: str
    similarity: float
    copy: bool


class EventMembers(NamedTuple):
    """The documents of an event that match a filter."""

    edu_counts: dict[str, int]
    """The number of EDUs by document id, in id order."""
    undated_count: int
    """The number of documents that the filter excludes only because they have no publication date."""
