"""Find the speaker of a passage, and test whether two speakers are the same."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from crossclaim.domain.discourse.document_graph import DocumentGraph, Vectors
from crossclaim.domain.discourse.passages import EduRange, find_attribution, get_passages
from crossclaim.domain.text.mentions import extract_name_keys, extract_proper_names

_MAX_ANTECEDENT_DISTANCE = 3
"""In passages."""
_MAX_ANAPHOR_LENGTH = 24
"""In characters, for an attribution such as "she said"."""
_MIN_SAME_SPEAKER_SIMILARITY = 0.8
_MAX_DIFFERENT_SPEAKER_SIMILARITY = 0.5


@dataclass(frozen=True, eq=False)
class Speaker:
    """The satellite of an attribution relation, such as "police said"."""

    edus: EduRange
    text: str
    vector: Vectors

    @cached_property
    def name_keys(self) -> frozenset[str]:
        """Empty unless `text` has a capitalized word after its first: "Ema Suryani said", but not "Police said"."""
        return extract_name_keys(self.text) if extract_proper_names(self.text) else frozenset()

    def is_same_speaker(self, other: Speaker) -> bool:
        """Return whether the speakers match: by name keys if both have them, and otherwise by cosine similarity."""
        if self.name_keys and other.name_keys:
            return len(self.name_keys & other.name_keys) >= min(2, len(self.name_keys), len(other.name_keys))
        return float(self.vector @ other.vector) >= _MIN_SAME_SPEAKER_SIMILARITY


_speaker_cache: WeakKeyDictionary[DocumentGraph, dict[EduRange, Speaker | None]] = WeakKeyDictionary()


def resolve_speaker(graph: DocumentGraph, passage: EduRange) -> Speaker | None:
    """Return the speaker of `passage`, or None if it has no attribution.

    A short attribution with no name, such as "she said", resolves to the last named speaker in the previous
    `_MAX_ANTECEDENT_DISTANCE` passages, if there is one.
    """
    speaker = _get_attributed_speaker(graph, passage)
    if not speaker or speaker.name_keys or len(speaker.text) > _MAX_ANAPHOR_LENGTH:
        return speaker
    all_passages = get_passages(graph)
    if passage not in all_passages:
        return speaker
    index = all_passages.index(passage)
    previous_passages = all_passages[max(index - _MAX_ANTECEDENT_DISTANCE, 0) : index]
    earlier_speakers = (_get_attributed_speaker(graph, previous) for previous in reversed(previous_passages))
    return next((candidate for candidate in earlier_speakers if candidate and candidate.name_keys), speaker)


def are_clearly_different(left: Speaker | None, right: Speaker | None) -> bool:
    """Return whether both speakers are known, and have different names or dissimilar vectors.

    "The operator" and "the plant's operator" may be the same speaker, so they are not clearly different.
    """
    if not (left and right) or left.is_same_speaker(right):
        return False
    return (
        bool(left.name_keys and right.name_keys)
        or float(left.vector @ right.vector) < _MAX_DIFFERENT_SPEAKER_SIMILARITY
    )


def are_different_speakers(left: Speaker | None, right: Speaker | None) -> bool:
    """Return whether the speakers differ. None, for a passage with no attribution, counts as a speaker."""
    return not left.is_same_speaker(right) if left and right else left is not right


def _get_attributed_speaker(graph: DocumentGraph, passage: EduRange) -> Speaker | None:
    if passage not in (speaker_by_passage := _speaker_cache.setdefault(graph, {})):
        edus = find_attribution(graph, passage)
        speaker_by_passage[passage] = (
            Speaker(edus, graph.get_text(*edus), graph.compute_vector(*edus)) if edus else None
        )
    return speaker_by_passage[passage]
