"""Extract casualty counts (deaths, injuries and so on), whose wording varies too much for passage alignment."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import regex

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.languages.casualty_terms import CASUALTY_TYPES, detect_casualty_type, has_additive
from crossclaim.domain.statements.annotated_passage import AnnotatedPassage
from crossclaim.domain.statements.speakers import are_different_speakers
from crossclaim.domain.text.mentions import extract_proper_names
from crossclaim.domain.text.numeric_mentions import LEAD_LENGTH, NumericMention
from crossclaim.models.backbones.encoder import Encoder

_PERSON_NOUNS = "people|others|passengers|children|workers|soldiers|suspects|residents|volunteers"
_NON_PERSON_NOUNS = (
    "houses|buildings|years|kilometres|ambulances|hospitals|shelters|attacks|days|hours|flights|magnitude|percent"
)
_NON_PERSON_NOUNS += "|dollars|vehicles|countries|cities|cattle|trains|times|degrees|goals|families"
_NEXT_WORD = regex.compile(r"[\s-]*(%|[\p{Han}\p{Hangul}]{1,2}|\w+)")
_MIN_NOUN_SIMILARITY = 0.7
"""A word is classified as a non-person noun if its cosine to one is at least this."""
_MAX_COUNT_RATIO = 20
_MIN_LEAD_SIMILARITY = 0.42
"""A passage late in a document is background if its cosine to the lead is below this."""


class CasualtyExtractor:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def extract_counts(
        self, document: ParsedDocument, mentions: Sequence[NumericMention]
    ) -> Iterator[tuple[str, NumericMention]]:
        """Yield (casualty type, mention) for each of `mentions` that is a total for the whole event."""
        typed_mentions = [
            (casualty_type, mention)
            for mention in mentions
            if (casualty_type := self._classify_mention(document, mention))
        ]
        for casualty_type in CASUALTY_TYPES:
            same_type_mentions = [mention for mention_type, mention in typed_mentions if mention_type == casualty_type]
            if same_type_mentions and not _is_background(document, same_type_mentions[0]):
                yield from (
                    (casualty_type, mention)
                    for mention in same_type_mentions
                    if _is_event_total(document, mention, same_type_mentions)
                )

    def _classify_mention(self, document: ParsedDocument, mention: NumericMention) -> str | None:
        """Return the casualty type that the phrase of `mention` names, or None.

        Also return None if the number refers to another date, is not an integer, or precedes a non-person noun or "%".
        """
        text, (start, end), amount = document.graph.text, mention.phrase_offsets, mention.amount
        casualty_type = detect_casualty_type(text[start:end], amount.end - start, document.language)
        if not casualty_type or mention.has_other_date or not amount.value.is_integer():
            return None
        next_word = _NEXT_WORD.match(text[amount.end : end])
        if not next_word or detect_casualty_type(next_word[1], 0, document.language):
            return casualty_type
        cosines = self._noun_vectors @ self._encoder.embed_texts([next_word[1].lower()])[0]
        is_non_person = cosines.argmax() > _PERSON_NOUNS.count("|") and cosines.max() >= _MIN_NOUN_SIMILARITY
        return None if is_non_person or next_word[1] == "%" else casualty_type

    @cached_property
    def _noun_vectors(self) -> np.ndarray:
        """The vectors of _PERSON_NOUNS, followed by those of _NON_PERSON_NOUNS."""
        return self._encoder.embed_texts(f"{_PERSON_NOUNS}|{_NON_PERSON_NOUNS}".split("|"))


def _is_background(document: ParsedDocument, mention: NumericMention) -> bool:
    """Return whether `mention` is in the last quarter of `document`, in a passage that is dissimilar to the lead."""
    graph = document.graph
    is_late = mention.amount.start > max(2 * LEAD_LENGTH, 0.75 * len(graph.text))
    if not is_late:
        return False
    return float(graph.compute_vector(*mention.passage) @ document.features.lead_vector) < _MIN_LEAD_SIMILARITY


def _is_event_total(
    document: ParsedDocument, mention: NumericMention, same_type_mentions: Sequence[NumericMention]
) -> bool:
    """Return whether `mention` is a total for the event, rather than a subtotal or an unrelated number.

    A count below the document's highest is a subtotal, unless it is a different speaker's competing total. A competing
    total is the first count, or has no proper name (such as a location) and no word like "another". A count more than
    _MAX_COUNT_RATIO times the first one is unrelated.
    """
    max_value = _MAX_COUNT_RATIO * max(same_type_mentions[0].amount.value, 5)
    larger_mentions = [other for other in same_type_mentions if mention.amount.value < other.amount.value <= max_value]
    if not larger_mentions:
        return mention.amount.value <= max_value
    graph, speaker = document.graph, AnnotatedPassage(document, mention.passage).speaker
    other_speakers = (AnnotatedPassage(document, other.passage).speaker for other in larger_mentions)
    if not all(are_different_speakers(speaker, other_speaker) for other_speaker in other_speakers):
        return False
    first = speaker.edus[1] if speaker and speaker.edus[1] <= mention.edu_index else mention.edu_index
    stop = speaker.edus[0] if speaker and speaker.edus[0] > mention.edu_index else mention.passage[1]
    phrase = graph.text[slice(*mention.phrase_offsets)]
    subtotal_marker = extract_proper_names(graph.get_text(first, stop)) or has_additive(phrase, document.language)
    return mention is same_type_mentions[0] or bool(speaker and not subtotal_marker)
