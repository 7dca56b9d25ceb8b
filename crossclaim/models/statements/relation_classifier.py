"""Classify the relations between a document's statements and those of other documents or other speakers."""

from collections.abc import Callable, Iterator, Sequence
from weakref import WeakKeyDictionary

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.statements.annotated_passage import AnnotatedPassage
from crossclaim.domain.statements.relations import CasualtyCount, RelationEndpoint, RelationKind, StatementRelation
from crossclaim.domain.text.numeric_mentions import iter_numeric_mentions
from crossclaim.domain.verdicts.verdict import LABELS
from crossclaim.models.backbones.encoder import Encoder
from crossclaim.models.statements.casualty_extractor import CasualtyExtractor
from crossclaim.models.statements.conflict_candidates import (
    ComparisonFeatures,
    ConflictCandidate,
    align_passages,
    find_aligned_conflict,
    find_casualty_conflicts,
    find_negation_conflicts,
    find_numeric_conflicts,
)

MAX_NLI_CALL_COUNT = 20
"""The limit for one document, regardless of how many documents it is compared with."""
_MAX_MENTION_COUNT = 200
"""Only this many numeric mentions of a document are compared."""
_MIN_ELABORATION_LENGTH_RATIO = 1.4

NliPredictor = Callable[[str, str], list[float]]
"""Maps a premise and a hypothesis to the base NLI model's label probabilities."""


class RelationClassifier:
    """Finds contradictions, updates and agreements between statements."""

    def __init__(self, encoder: Encoder, predict_nli: NliPredictor) -> None:
        self._encoder, self._predict_nli, self._casualty_extractor = encoder, predict_nli, CasualtyExtractor(encoder)
        self._feature_cache: WeakKeyDictionary[ParsedDocument, tuple] = WeakKeyDictionary()

    def compare_documents(
        self, document: ParsedDocument, other_documents: Sequence[ParsedDocument]
    ) -> tuple[list[StatementRelation], list[CasualtyCount]]:
        """Return the relations of `document` to `other_documents` and among its speakers, and its casualty counts."""
        features = self._get_features(document)
        other_features = [self._get_features(other_document) for other_document in other_documents]
        aligned_pairs = [pair for other in other_features for pair in align_passages(features, other)]
        candidates = [
            *filter(None, (find_aligned_conflict(*pair) for pair in aligned_pairs)),
            *_find_detail_conflicts(features, other_features),
        ]
        conflicts = {
            frozenset([relation.source, relation.target]): relation
            for relation in map(_build_conflict_relation, self._iter_confirmed_candidates(candidates))
        }
        conflicting_pairs = {
            frozenset((endpoint.document_id, endpoint.edus) for endpoint in endpoints) for endpoints in conflicts
        }
        agreements = (
            _build_agreement_relation(left, right)
            for left, right, _ in aligned_pairs
            if frozenset((passage.document.id, passage.edus) for passage in (left, right)) not in conflicting_pairs
        )
        casualty_locations = (
            (casualty_type, mention.passage, (mention.amount.start, mention.amount.end))
            for casualty_type, mention in features.casualty_counts
        )
        casualty_counts = [
            CasualtyCount(casualty_type, RelationEndpoint(document.id, *location))
            for casualty_type, *location in casualty_locations
        ]
        return [*conflicts.values(), *agreements], casualty_counts

    def _iter_confirmed_candidates(self, candidates: list[ConflictCandidate]) -> Iterator[ConflictCandidate]:
        """Yield the candidates that pass all their NLI checks, in descending priority.

        After MAX_NLI_CALL_COUNT model calls, every uncached check fails. A pair of passages with a confirmed conflict
        is not checked again.
        """
        nli_cache: dict[tuple[str, str], list[float]] = {}
        confirmed_pairs: set[frozenset[AnnotatedPassage]] = set()
        for candidate in sorted(candidates, key=lambda candidate: -candidate.priority):
            pair = frozenset([candidate.left, candidate.right])
            if candidate.checks and pair in confirmed_pairs:
                continue
            for check in candidate.checks:
                texts = check.premise, check.hypothesis
                if texts not in nli_cache and len(nli_cache) < MAX_NLI_CALL_COUNT:
                    nli_cache[texts] = self._predict_nli(*texts)
                label_index = LABELS.index(check.expected_label)
                if texts not in nli_cache or nli_cache[texts][label_index] < check.min_probability:
                    break
            else:
                confirmed_pairs.add(pair)
                yield candidate

    def _get_features(self, document: ParsedDocument) -> ComparisonFeatures:
        """Return the comparison features of `document`. Its mentions, phrase vectors and casualty counts are cached."""
        if document not in self._feature_cache:
            all_mentions = list(iter_numeric_mentions(document.graph, document.language, document.published))
            mentions = all_mentions[:_MAX_MENTION_COUNT]
            text = document.graph.text
            masked_phrases = (
                f"{text[mention.phrase_offsets[0] : mention.amount.start]}9"
                f"{text[mention.amount.end : mention.phrase_offsets[1]]}"
                for mention in mentions
            )
            phrase_vectors = self._encoder.embed_texts([phrase.strip(' ."“”') for phrase in masked_phrases])
            casualty_counts = list(self._casualty_extractor.extract_counts(document, mentions))
            self._feature_cache[document] = mentions, phrase_vectors, casualty_counts
        return ComparisonFeatures(document, *self._feature_cache[document])


def _find_detail_conflicts(
    features: ComparisonFeatures, other_features: Sequence[ComparisonFeatures]
) -> Iterator[ConflictCandidate]:
    """Yield the casualty, numeric and negation conflict candidates within a document and with each other document."""
    for other in (features, *other_features):
        yield from find_casualty_conflicts(features, other)
        yield from find_numeric_conflicts(features, other)
        yield from find_negation_conflicts(features, other)
        if other is not features:
            yield from find_negation_conflicts(other, features)


def _build_conflict_relation(candidate: ConflictCandidate) -> StatementRelation:
    """Return an UPDATES relation if one passage supersedes the other, else a CONTRADICTS relation."""
    passages = candidate.left, candidate.right
    endpoints = [
        RelationEndpoint(passage.document.id, passage.edus, span)
        for passage, span in zip(passages, candidate.amount_spans or (None, None), strict=True)
    ]
    for later_index in (0, 1):
        if passages[later_index].supersedes(passages[1 - later_index], is_numeric=bool(candidate.amount_spans)):
            return StatementRelation(
                RelationKind.UPDATES, endpoints[later_index], endpoints[1 - later_index], candidate.conflict_type
            )
    return StatementRelation(RelationKind.CONTRADICTS, endpoints[0], endpoints[1], candidate.conflict_type)


def _build_agreement_relation(left: AnnotatedPassage, right: AnnotatedPassage) -> StatementRelation:
    """Return an ELABORATES relation if one passage is much longer than the other, else a SAME relation.

    Length is the norm of the summed token states, which is comparable across scripts.
    """
    lengths = {
        passage: float(passage.document.graph.state_sums[slice(*passage.edus)].sum(0, float) @ passage.vector)
        for passage in (left, right)
    }
    shorter_passage, longer_passage = sorted(lengths, key=lengths.__getitem__)
    is_elaboration = lengths[longer_passage] >= _MIN_ELABORATION_LENGTH_RATIO * lengths[shorter_passage]
    kind = RelationKind.ELABORATES if is_elaboration else RelationKind.SAME
    return StatementRelation(
        kind,
        RelationEndpoint(longer_passage.document.id, longer_passage.edus),
        RelationEndpoint(shorter_passage.document.id, shorter_passage.edus),
    )
