"""Value types for stored documents, their versions, and events."""

import hashlib
from dataclasses import dataclass

from crossclaim.domain.inputs import DocumentInput


@dataclass(frozen=True)
class Document:
    id: str
    event: str
    language: str
    title: str | None
    text: str
    published: str | None
    source: str | None
    url: str | None
    copy_of: str | None
    edu_count: int
    published_inferred: bool = False
    """True if the input had no date, and `published` was extracted from the dateline."""
    fetched: str = ""
    """When the text was fetched or, if that is unknown, submitted."""

    @property
    def hash(self) -> str:
        return hash_text(self.text)


@dataclass(frozen=True)
class Version:
    """An earlier text of a document."""

    text: str
    hash: str
    fetched: str
    published: str | None
    title: str | None
    url: str | None

    @classmethod
    def from_document(cls, document: Document | DocumentInput, fetched: str) -> Version:
        return cls(document.text, hash_text(document.text), fetched, document.published, document.title, document.url)


@dataclass(frozen=True)
class Event:
    id: str
    title: str
    document_count: int
    languages: tuple[str, ...]
    sources: tuple[str, ...]
    start: str | None
    """The earliest publication date of the event's dated documents."""
    end: str | None
    """The latest publication date of the event's dated documents."""


def hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
