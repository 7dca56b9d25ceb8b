"""Result types of the event queries. All their text is quoted from the documents."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quote:
    """An excerpt of a document: `text` is exactly `start:end` of the document's text."""

    document: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Attribution:
    """A statement and its speaker. `passage` is the complete sentences that contain both."""

    passage: Quote
    speaker: Quote
    statement: Quote


@dataclass(frozen=True)
class Reason:
    """A `causal`, `purpose` or `explanation` relation. A causal satellite is the nucleus's cause or its result."""

    passage: Quote
    relation: str
    nucleus: Quote
    satellite: Quote


@dataclass(frozen=True)
class Moment:
    """A timeline entry.

    If `stated` is true, `date` is the date that the passage mentions. Otherwise it is the document's publication date,
    or None if it has none.
    """

    passage: Quote
    date: str | None
    stated: bool


@dataclass(frozen=True)
class Point:
    """A statement in a summary.

    `sources` and `reports` count the sources and documents that make it. `echoes` quotes some of the other documents'
    wordings.
    """

    passage: Quote
    nucleus: Quote
    sources: int
    reports: int
    echoes: tuple[Quote, ...]


@dataclass(frozen=True)
class Statement:
    """A passage with its speaker, and its document's source and publication date."""

    passage: Quote
    speaker: str | None
    source: str | None
    published: str | None


@dataclass(frozen=True)
class Disagreement:
    """Two conflicting statements.

    `kind` is `updates` if `other` is later and supersedes `one`, and `contradicts` otherwise.
    """

    kind: str
    about: str
    one: Statement
    other: Statement
    pairs: int
    """The number of passage pairs that differ in this same way."""


@dataclass(frozen=True)
class StatementEdge:
    """An edge from `source` to `target`. `kind` is `same`, `elaborates`, `contradicts` or `updates`."""

    kind: str
    source: Quote
    target: Quote


@dataclass(frozen=True)
class Count:
    """One value in a series. `bound` is `at least`, `at most`, `about` or None."""

    value: float
    bound: str | None
    statement: Statement


@dataclass(frozen=True)
class Series:
    """The differing values that documents report for one quantity, sorted by publication time and then by value."""

    name: str
    counts: tuple[Count, ...]
