"""Split a claim into clauses and phrases, and embed them for retrieval."""

from dataclasses import dataclass

import numpy as np
import regex

from crossclaim.domain.discourse.document_graph import DocumentGraph, Vectors
from crossclaim.domain.discourse.passages import get_passage_vectors
from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.models.backbones.encoder import Encoder
from crossclaim.models.backbones.language_detection import detect_language

_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|(?:(?=\p{Thai})\X){1,4}|[\w'’-]+")
_PHRASE_WORD_COUNT = 3
_MIN_PHRASE_STRIDE = 2
_MAX_PHRASE_COUNT = 32


@dataclass(frozen=True, eq=False)
class Claim:
    text: str
    language: str
    clauses: tuple[Offsets, ...]
    vector: Vectors
    clause_vectors: Vectors
    phrase_vectors: Vectors
    """Vectors of overlapping word n-grams. They match details that have little weight in `vector`."""

    @classmethod
    def from_graph(cls, graph: DocumentGraph, encoder: Encoder) -> Claim:
        text, clauses = graph.text, _find_clause_offsets(graph)
        word_spans = [match.span() for match in _WORD.finditer(text)] or [(0, len(text))]
        stride = max(_MIN_PHRASE_STRIDE, int(np.ceil(len(word_spans) / _MAX_PHRASE_COUNT)))
        phrases = (
            word_spans[index : index + stride + _PHRASE_WORD_COUNT - _MIN_PHRASE_STRIDE]
            for index in range(0, max(len(word_spans) - 1, 1), stride)
        )
        clause_texts = [text[slice(*span)] for span in clauses] if len(clauses) > 1 else []
        phrase_texts = [text[phrase[0][0] : phrase[-1][1]] for phrase in phrases]
        vectors = encoder.embed_texts([text, *clause_texts, *phrase_texts])
        clause_vectors = vectors[bool(clause_texts) : 1 + len(clause_texts)]
        phrase_vectors = vectors[1 + len(clause_texts) :]
        return cls(text, detect_language(text), clauses, vectors[0], clause_vectors, phrase_vectors)

    def compute_similarity(self, graph: DocumentGraph) -> float:
        """Return the maximum cosine between the claim or one of its clauses and a passage or EDU of `graph`."""
        queries = np.vstack([self.vector, self.clause_vectors]).T
        return float(max((vectors @ queries).max() for vectors in (graph.edu_vectors, get_passage_vectors(graph))))

    def extract_clause(self, index: int) -> Claim:
        """Return the clause at `index` as a separate claim."""
        text, vectors = self.text[slice(*self.clauses[index])], self.clause_vectors[index : index + 1]
        return Claim(text, self.language, ((0, len(text)),), vectors[0], vectors, vectors)


def _find_clause_offsets(graph: DocumentGraph) -> tuple[Offsets, ...]:
    """Return the offsets of the claim's EDUs, merging those in a `same-unit` span (an interrupted clause)."""
    continuation_edus = {
        index for span in graph.tree if span.relation == "same-unit" for index in range(span.first + 1, span.stop)
    }
    first_edus = [index for index in range(len(graph.edus)) if index not in continuation_edus]
    return tuple(
        graph.get_offsets(first, stop)
        for first, stop in zip(first_edus, [*first_edus[1:], len(graph.edus)], strict=True)
    )
