"""Group equivalent statements by their origin, to count the independent ones."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from crossclaim.domain.connected_components import find_connected_components
from crossclaim.domain.languages.word_patterns import split_words
from crossclaim.domain.statements.annotated_passage import AnnotatedPassage

_MIN_SHARED_BIGRAM_RATIO = 0.7
_MIN_BIGRAM_COUNT = 9


def assign_origins(passages: Sequence[AnnotatedPassage]) -> list[int | None]:
    """Return an origin number, starting at 1, for each of `passages`, which all make the same statement.

    Passages share an origin if they are from copies or translations of one document, share most of their wording, have
    the same speaker, or have the same source and no speaker. A passage with no speaker, no source and no such match
    gets None: its origin is unknown, and does not count as independent.
    """
    edges = list(_iter_same_origin_pairs(passages))
    linked_indexes = {index for edge in edges for index in edge}
    origin_by_index: dict[int, int] = {}
    for component in find_connected_components(range(len(passages)), edges):
        has_known_origin = any(
            index in linked_indexes or passages[index].speaker or passages[index].document.source for index in component
        )
        if has_known_origin:
            origin_by_index |= dict.fromkeys(component, len(set(origin_by_index.values())) + 1)
    return [origin_by_index.get(index) for index in range(len(passages))]


def _iter_same_origin_pairs(passages: Sequence[AnnotatedPassage]) -> Iterator[tuple[int, int]]:
    bigrams = [set(pairwise(split_words(passage.text.lower()))) for passage in passages]
    for (left_index, left), (right_index, right) in combinations(enumerate(passages), 2):
        bigram_count = min(len(bigrams[left_index]), len(bigrams[right_index]))
        has_shared_wording = (
            bigram_count >= _MIN_BIGRAM_COUNT
            and len(bigrams[left_index] & bigrams[right_index]) >= _MIN_SHARED_BIGRAM_RATIO * bigram_count
        )
        if has_shared_wording or _has_same_origin(left, right):
            yield left_index, right_index


def _has_same_origin(left: AnnotatedPassage, right: AnnotatedPassage) -> bool:
    """Return whether the passages are from duplicate documents, one speaker, or one source with no speaker."""
    left_document, right_document = left.document, right.document
    if left_document is not right_document and (
        (left_document.copy_of or left_document.id) == (right_document.copy_of or right_document.id)
        or left_document.graph.text == right_document.graph.text
    ):
        return True
    if left.speaker or right.speaker:
        return bool(left.speaker and right.speaker and left.speaker.is_same_speaker(right.speaker))
    return bool(left_document.source) and left_document.source == right_document.source
