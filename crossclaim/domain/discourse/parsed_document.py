"""A document with its discourse graph and the features for comparing it with other documents."""

from dataclasses import dataclass
from functools import cached_property

from crossclaim.domain.discourse.document_graph import DocumentGraph, Vectors
from crossclaim.domain.discourse.lexical_edges import compute_context_vectors
from crossclaim.domain.events.similarity import DocumentFeatures


@dataclass(frozen=True, eq=False)
class ParsedDocument:
    id: str
    graph: DocumentGraph
    language: str
    published: str | None = None
    source: str | None = None
    copy_of: str | None = None
    original_published: str | None = None

    @property
    def first_published(self) -> str | None:
        """The original's publication date if this is a copy, so that a late copy does not count as newer."""
        return self.original_published or self.published

    @cached_property
    def features(self) -> DocumentFeatures:
        return DocumentFeatures.from_graph(self.graph, self.language)

    @cached_property
    def context_vectors(self) -> Vectors:
        """The EDU vectors from which lexical edges are computed."""
        return compute_context_vectors(self.graph)
