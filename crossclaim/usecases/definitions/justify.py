"""Justify verdicts, pairs of texts and pairs of words with paths through the definition graph."""

from typing import TYPE_CHECKING

import numpy as np

from crossclaim.domain.definitions.justifications import Justification, Word
from crossclaim.domain.discourse.document_graph import DocumentGraph
from crossclaim.domain.discourse.passages import EduRange, get_passages
from crossclaim.domain.inputs import JustifyRequest, WordPair, has_words
from crossclaim.domain.verdicts.verdict import Label, Verdict
from crossclaim.graphdb.definitions.dictionary import (
    get_dictionary_revision,
    get_translations,
    list_glossary_synset_ids,
)
from crossclaim.graphdb.definitions.synsets import get_synsets
from crossclaim.graphdb.store import GraphStore, Transaction
from crossclaim.models.loader import Models

if TYPE_CHECKING:
    from crossclaim.models.definitions.core_words import Passage
    from crossclaim.models.definitions.justifier import Justifier
    from crossclaim.models.definitions.lexicon import Lexicon

_MAX_PASSAGE_COUNT = 3
_MAX_PAIR_PATH_COST = 2.0
"""The maximum cost of a path that is shown for a pair of texts."""
_MAX_VERDICT_PATH_COST = 0.8
"""The maximum cost of a path that is shown with a verdict. It is lower, because a verdict needs no path."""
_MAX_NEUTRAL_PATH_COST = -0.2
"""The maximum cost of a path that is shown with a neutral verdict."""


class Dictionary:
    """Searches for paths in memory, in WordNet and the store's custom entries. Use it from one thread at a time."""

    def __init__(self, models: Models, store: GraphStore | None = None) -> None:
        self._models, self._store = models, store
        self._justifier_cache: tuple[int, Justifier] | None = None

    def justify_verdict(self, verdict: Verdict) -> Justification:
        """Return paths from the cited evidence to the claim. Include opposites only if the label is CONTRADICTION."""
        from crossclaim.models.definitions.core_words import Passage

        evidence_passages = [
            Passage(evidence.text, evidence.start, evidence.document)
            for evidence in verdict.evidence[:_MAX_PASSAGE_COUNT]
        ]
        if not evidence_passages:
            return Justification(reason="There is no evidence to start from.")
        is_contradiction = verdict.label is Label.CONTRADICTION
        max_path_cost = _MAX_NEUTRAL_PATH_COST if verdict.label is Label.NEUTRAL else _MAX_VERDICT_PATH_COST
        alignment = self.get_justifier().align_claim(
            evidence_passages,
            verdict.claim,
            evidence_passages[0],
            allow_contradiction=is_contradiction,
            max_path_cost=max_path_cost,
        )
        return alignment.justification

    def justify_pair(
        self, pair: JustifyRequest, justifier: Justifier | None = None, graph: DocumentGraph | None = None
    ) -> Justification:
        """Decide entailment from paths alone, using the passages and the EDU most similar to `pair.hypothesis`."""
        from crossclaim.models.definitions.path_rule import decide_entailment

        for field_name, text in pair:
            if not has_words(text):
                return Justification(reason=f"The {field_name} is empty.")
        graph = graph or self._models.analyze_text(pair.text)
        similarities = graph.edu_vectors @ self._models.encoder.embed_texts([pair.hypothesis])[0]
        ranked_ranges = sorted(get_passages(graph), key=lambda edus: -similarities[slice(*edus)].max())
        best_index = int(np.argmax(similarities))
        closest_clause = _build_passage(graph, (best_index, best_index + 1), 0)
        nearest_passages = [_build_passage(graph, edus, 0) for edus in ranked_ranges[:_MAX_PASSAGE_COUNT]]
        alignment = (justifier or self.get_justifier()).align_claim(
            nearest_passages,
            pair.hypothesis,
            closest_clause,
            allow_contradiction=True,
            max_path_cost=_MAX_PAIR_PATH_COST,
        )
        return decide_entailment(alignment, pair.text, pair.hypothesis)

    def find_word_paths(self, word_pair: WordPair) -> Justification:
        return self.get_justifier().justify_terms(word_pair.source.strip(), word_pair.target.strip())

    def get_justifier(self) -> Justifier:
        """Return the cached justifier, rebuilding it if the dictionary revision has changed."""
        revision = self._store.execute_read(get_dictionary_revision) if self._store else 0
        if self._justifier_cache is None or self._justifier_cache[0] != revision:
            lexicon = self._models.lexicon
            if self._store:
                lexicon = self._store.execute_read(_extend_lexicon, lexicon)
            self._justifier_cache = (revision, self._models.build_justifier(lexicon))
        return self._justifier_cache[1]


def list_word_senses(justifier: Justifier, document_id: str, graph: DocumentGraph) -> list[tuple[Word, str]]:
    """Return the document's English words, each with the synset id of its most frequent sense."""
    return [
        word_sense
        for edus in get_passages(graph)
        for word_sense in justifier.select_senses(_build_passage(graph, edus, document_id))
    ]


def _build_passage(graph: DocumentGraph, edus: EduRange, document_id: str | int) -> Passage:
    from crossclaim.models.definitions.core_words import Passage

    return Passage(graph.get_text(*edus), graph.get_offsets(*edus)[0], document_id)


def _extend_lexicon(tx: Transaction, lexicon: Lexicon) -> Lexicon:
    """Return `lexicon` extended with the store's glossaries and wordnets."""
    glossary_synsets = get_synsets(tx, list_glossary_synset_ids(tx))
    return lexicon.with_additions(
        [glossary_synsets[synset_id] for synset_id in sorted(glossary_synsets)], get_translations(tx)
    )
