"""Justify a claim with definition paths from the core words of a text to the core words of the claim.

Shared and vague words are excluded. The remaining words are paired by relatedness, and each pair is searched.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from crossclaim.domain.definitions.justifications import Justification, Word
from crossclaim.domain.definitions.synsets import Role
from crossclaim.domain.text.mentions import extract_name_keys
from crossclaim.models.definitions.core_words import CoreWord, CoreWordExtractor, Passage
from crossclaim.models.definitions.lexicon import Lexicon
from crossclaim.models.definitions.path_scoring import PathScorer, ScoredPath
from crossclaim.models.definitions.relatedness import Relatedness

_MAX_TERM_PATH_COST = 1.4
"""The limit for two terms without context. It is strict, because a wrong path is worse than no path."""
_MAX_SOURCE_COUNT = 4
"""The number of text words that are tried as the source of a path to one claim word."""
_SHARED_NEIGHBOR_BONUS = 0.25
"""Added to the relatedness of two words for each neighbor that they share."""
_MIN_SHARED_NEIGHBOR_COUNT = 2
"""A source that shares this many neighbors with a target fills the same slot, which excludes sources with fewer."""
_OTHER_CLAUSE_COST = 1.0
"""Added to the cost of a path whose source is outside the clause closest to the claim."""
_COMPOUND_BONUS = 0.5
"""Subtracted from the cost, when paths are ranked, for each endpoint that is a compound."""
_DEFINING_ROLES = frozenset(Role) - {Role.SUPERTYPE}

_PathCandidate = tuple[CoreWord, CoreWord, ScoredPath]
"""A word of the text, a word of the claim, and a path between them."""


@dataclass(frozen=True)
class Alignment:
    """The correspondence between the core words of a text and those of a claim."""

    shared_pairs: list[tuple[CoreWord, CoreWord]]
    """(text word, claim word) for each claim word that also occurs in the text."""
    path_pairs: list[tuple[CoreWord, CoreWord]]
    """(text word, claim word) for the endpoints of each path."""
    justification: Justification


class Justifier:
    def __init__(
        self, lexicon: Lexicon, word_extractor: CoreWordExtractor, relatedness: Relatedness, path_scorer: PathScorer
    ) -> None:
        self._lexicon = lexicon
        self._word_extractor = word_extractor
        self._relatedness = relatedness
        self._path_scorer = path_scorer

    def justify_terms(self, source: str, target: str) -> Justification:
        """Return the paths between the terms `source` and `target`, without context, or the reason for having none."""
        if not (source.strip() and target.strip()):
            return Justification(reason="A word is empty.")
        endpoints = self._word_extractor.parse_term(source), self._word_extractor.parse_term(target)
        if unknown_terms := [endpoint.word.text for endpoint in endpoints if not endpoint.entries]:
            return Justification(reason=f"“{unknown_terms[0]}” is not in the dictionary.")
        similarity = float(np.dot(*self._embed_words(list(endpoints))))
        scored_paths = self._path_scorer.find_paths(*endpoints, similarity, _MAX_TERM_PATH_COST)
        paths = tuple(scored_path.path for scored_path in scored_paths)
        return Justification(paths, reason=None if paths else f"No sound path leads from “{source}” to “{target}”.")

    def select_senses(self, passage: Passage) -> list[tuple[Word, str]]:
        """Return each core word of `passage` with the synset id of its lowest-cost sense, if that cost is below 1.

        Vague words and the parts of compounds are excluded. The result is empty if `passage` is not English.
        """
        if not self._word_extractor.is_english(passage.text):
            return []
        words = self._word_extractor.extract_english_words(passage)
        compounds = [word for word in words if word.is_compound]
        defined_words = [
            word
            for word in words
            if word.entries and not self._is_vague(word) and (word.is_compound or not _overlaps_any(word, compounds))
        ]
        word_senses = [(word.word, self._path_scorer.get_entry_senses(word, word.entries[0])) for word in defined_words]
        return [
            (word, min(sense_costs, key=sense_costs.__getitem__))
            for word, sense_costs in word_senses
            if sense_costs and min(sense_costs.values()) < 1
        ]

    def align_claim(
        self,
        passages: Sequence[Passage],
        claim: str,
        closest_clause: Passage,
        *,
        allow_contradiction: bool,
        max_path_cost: float,
    ) -> Alignment:
        """Align the words of `claim` with those of `passages`, with at most one path for each claim word.

        Source words in `closest_clause` are preferred. Paths through an antonym or a sibling are kept only if
        `allow_contradiction` is set.
        """
        claim_words, text_words = self._extract_core_words(passages, Passage(claim))
        text_names = extract_name_keys(" ".join(passage.text for passage in passages))
        word_pairs = [
            (next(filter(lambda text_word: word.forms & text_word.forms, text_words), None), word)
            for word in claim_words
        ]
        shared_words = [
            word
            for text_word, word in word_pairs
            if text_word
            or (word.word_class == "p" and not word.is_compound and extract_name_keys(word.word.text) & text_names)
        ]
        targets = [word for word in claim_words if not _overlaps_any(word, shared_words) and not self._is_vague(word)]
        targets += [
            word
            for word in claim_words
            if word.is_compound
            and word not in shared_words + targets
            and not _is_compound_covered(word, shared_words, claim_words)
        ]
        claim_forms = frozenset().union(*(word.forms for word in claim_words))
        sources = [
            word for word in text_words if word.entries and not word.forms & claim_forms and not self._is_vague(word)
        ]

        candidates = self._find_path_candidates(sources, targets, closest_clause, max_path_cost)
        selected_paths = self._select_paths(candidates, allow_contradiction)
        unsorted_paths = (scored_path.path for _, _, scored_path in selected_paths)
        paths = tuple(sorted(unsorted_paths, key=lambda path: path.target.start))
        matched_words = shared_words + [target for _, target, _ in selected_paths]
        unexplained_words = tuple(
            word.word for word in targets if not word.is_compound and not _overlaps_any(word, matched_words)
        )
        sentences = tuple(dict.fromkeys(sentence for path in paths for sentence in path.sentences))
        reason = None
        if not paths and unexplained_words:
            reason = f"No sound path leads to {', '.join(f'“{word.text}”' for word in unexplained_words)}."
        elif not paths:
            reason = "There is no word that a path could explain."
        return Alignment(
            [(text_word, word) for text_word, word in word_pairs if text_word],
            [(source, target) for source, target, _ in selected_paths],
            Justification(paths, sentences, unexplained_words, reason=reason),
        )

    def _extract_core_words(self, passages: Sequence[Passage], claim: Passage) -> tuple[list[CoreWord], list[CoreWord]]:
        """Return the core words of `claim` and the core words of `passages`."""
        english_words = {
            passage: self._word_extractor.extract_english_words(passage)
            for passage in (claim, *passages)
            if self._word_extractor.is_english(passage.text)
        }

        def extract_side_words(
            side_passages: Sequence[Passage], opposite_passages: Sequence[Passage]
        ) -> list[CoreWord]:
            english_forms = [
                word.word.text.lower()
                for passage in opposite_passages
                for word in english_words.get(passage, ())
                if word.entries
            ]
            foreign_words = self._word_extractor.extract_foreign_words(
                [passage for passage in side_passages if passage not in english_words], english_forms
            )
            return [word for passage in side_passages for word in english_words.get(passage, ())] + foreign_words

        return extract_side_words([claim], passages), extract_side_words(passages, [claim])

    def _is_vague(self, word: CoreWord) -> bool:
        """Return whether `word` is too general to be a path endpoint.

        A non-English word without a graph entry counts as vague, since it may be an article or a preposition.
        """
        if not word.entries:
            return word.word_class is None
        return self._lexicon.word_statistics.is_vague(word.entries[0].lemma)

    def _find_path_candidates(
        self, sources: list[CoreWord], targets: list[CoreWord], closest_clause: Passage, max_path_cost: float
    ) -> list[_PathCandidate]:
        """Return the paths to each of `targets` from the `_MAX_SOURCE_COUNT` `sources` most related to it."""
        targets = [target for target in targets if target.entries]
        similarity_matrix = self._embed_words(targets) @ self._embed_words(sources).T
        candidates = []
        for target, similarities in zip(targets, similarity_matrix, strict=True):
            shared_counts = np.array([_count_shared_neighbors(source, target) for source in sources])
            affinities = similarities + _SHARED_NEIGHBOR_BONUS * shared_counts
            for index in np.argsort(-affinities, kind="stable")[:_MAX_SOURCE_COUNT].tolist():
                source = sources[index]
                word = source.word
                is_in_closest_clause = (
                    word.document == closest_clause.document
                    and 0 <= word.start - closest_clause.start < len(closest_clause.text)
                )
                is_excluded_source = shared_counts[index] < _MIN_SHARED_NEIGHBOR_COUNT <= shared_counts.max()
                scored_paths = self._path_scorer.find_paths(source, target, float(affinities[index]), max_path_cost)
                for scored_path in scored_paths:
                    if _has_defining_role(scored_path) or not is_excluded_source:
                        cost = scored_path.cost + _OTHER_CLAUSE_COST * (not is_in_closest_clause)
                        candidates.append((source, target, replace(scored_path, cost=cost)))
        return candidates

    def _embed_words(self, words: list[CoreWord]) -> np.ndarray:
        texts = [word.word.text if word.entries[0].translation_step else word.entries[0].lemma.text for word in words]
        return self._relatedness.embed_texts([self._lexicon.get_embedding_text(text) for text in texts])

    @staticmethod
    def _select_paths(candidates: list[_PathCandidate], allow_contradiction: bool) -> list[_PathCandidate]:
        """Select at most one path for each target, greedily, lowest cost first.

        A source word corresponds to one target only, but paths through its definition may serve several targets.
        """

        def compute_ranking_cost(candidate: _PathCandidate) -> float:
            source, target, scored_path = candidate
            return scored_path.cost - _COMPOUND_BONUS * (source.is_compound + target.is_compound)

        selected_paths: list[_PathCandidate] = []
        used_sources: list[CoreWord] = []
        for source, target, scored_path in sorted(candidates, key=compute_ranking_cost):
            uses_definition = _has_defining_role(scored_path)
            if (
                (allow_contradiction or not scored_path.path.contradicts)
                and not _overlaps_any(target, [word for _, word, _ in selected_paths])
                and (uses_definition or not _overlaps_any(source, used_sources))
            ):
                selected_paths.append((source, target, scored_path))
                if not uses_definition:
                    used_sources.append(source)
        return selected_paths


def _has_defining_role(scored_path: ScoredPath) -> bool:
    return any(step.role in _DEFINING_ROLES for step in scored_path.path.steps)


def _overlaps_any(core_word: CoreWord, other_words: Sequence[CoreWord]) -> bool:
    word = core_word.word
    return any(
        word.document == other.word.document and word.start < other.word.end and other.word.start < word.end
        for other in other_words
    )


def _count_shared_neighbors(left: CoreWord, right: CoreWord) -> int:
    """Return the number of shared neighbors, or 0 if the word classes differ.

    Shared neighbors indicate the same slot, as for the verbs in "hit sales targets" and "meet sales targets".
    """
    return len(left.neighbors & right.neighbors) if left.word_class == right.word_class else 0


def _is_compound_covered(compound: CoreWord, shared_words: list[CoreWord], claim_words: list[CoreWord]) -> bool:
    """Return whether every part of `compound` is among `shared_words`, the claim words that the text contains."""
    return all(
        _overlaps_any(word, shared_words)
        for word in claim_words
        if not word.is_compound and _overlaps_any(word, [compound])
    )
