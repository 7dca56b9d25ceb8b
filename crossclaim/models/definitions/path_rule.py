"""Apply the paper's rule that a path implies entailment, with checks for what paths do not capture."""

from dataclasses import replace
from itertools import pairwise

import regex

from crossclaim.domain.definitions.justifications import Justification, Word
from crossclaim.domain.text.mentions import extract_number_keys
from crossclaim.domain.text.sentences import find_breaks
from crossclaim.models.definitions.core_words import CoreWord
from crossclaim.models.definitions.justifier import Alignment

_NEGATION = regex.compile(r"(?:\b(?:not|never|cannot)|n['’]t) (?:be |been )?$")
_PASSIVE = regex.compile(r"\b(?:is|are|was|were|been|being|be) (?:\w+ly |not )?$")
_DIRECTION = regex.compile(r"\b(from|to|into) (?:(?:the|an?) )?$")
_TRAILING_TIME_OR_LOCATION = regex.compile(r" (?:in|on|at)(?: [\p{Lu}\d]\w*){1,4}[.!]?\s*$")
_NONFACTUAL_MARKER = regex.compile(
    r"\b(?:if|unless|whether|provided that|as long as|den(?:y|ies|ied) that)\b|\?", regex.I
)


def decide_entailment(alignment: Alignment, text: str, hypothesis: str) -> Justification:
    """Return the justification of `alignment` with `entailed` and `reason` set.

    A `hypothesis` that equals a sentence of `text`, with or without its trailing time or location, needs no path.

    >>> empty_alignment = Alignment([], [], Justification())
    >>> decide_entailment(empty_alignment, "The bridge collapsed on Monday.", "The bridge collapsed.").entailed
    True
    """
    normalized_hypothesis = _normalize_text(hypothesis)
    for _, sentence in _split_sentences(text):
        shortened_sentence = _TRAILING_TIME_OR_LOCATION.sub("", sentence)
        if normalized_hypothesis in (_normalize_text(sentence), _normalize_text(shortened_sentence)):
            return Justification(sentences=("The text says so in the same words.",), entailed=True)
    reason = _find_rejection_reason(alignment, text, hypothesis)
    return replace(alignment.justification, entailed=reason is None, reason=reason)


def _normalize_text(text: str) -> str:
    return " ".join(regex.findall(r"[\w'’]+|\?", text.lower()))


def _split_sentences(text: str) -> list[tuple[int, str]]:
    """Return the start offset and the text of each sentence."""
    return [(start, text[start:end]) for start, end in pairwise([*find_breaks(text), len(text)])]


def _find_rejection_reason(alignment: Alignment, text: str, hypothesis: str) -> str | None:
    """Return the reason why `alignment` does not establish entailment, or None if it does."""
    justification = alignment.justification
    if not justification.paths:
        return justification.reason
    if contradicting_paths := [path for path in justification.paths if path.contradicts]:
        return f"“{contradicting_paths[0].source.text}” in the text excludes “{contradicting_paths[0].target.text}”."
    if missing_numbers := extract_number_keys(hypothesis) - extract_number_keys(text):
        return f"The text does not have the number {min(missing_numbers)}."
    for text_word, claim_word in alignment.shared_pairs + alignment.path_pairs:
        if _is_verb(text_word) and _is_negated(text, text_word.word) != _is_negated(hypothesis, claim_word.word):
            return f"One side negates “{claim_word.word.text}”, and the other does not."
    if marker := _find_nonfactual_marker(alignment, text, hypothesis):
        return f"The text does not state it as a fact (“{marker}”)."
    if _has_swapped_roles(alignment, text, hypothesis):
        return "The hypothesis gives the text's participants other roles."
    return None


def _find_nonfactual_marker(alignment: Alignment, text: str, hypothesis: str) -> str | None:
    """Return the marker of a condition, question or denial in a sentence that contains the source of a path.

    Return None if there is none, or if `hypothesis` has such a marker too.
    """
    if _NONFACTUAL_MARKER.search(hypothesis):
        return None
    source_offsets = [text_word.word.start for text_word, _ in alignment.path_pairs]
    for start, sentence in _split_sentences(text):
        has_source = any(0 <= offset - start < len(sentence) for offset in source_offsets)
        if has_source and (match := _NONFACTUAL_MARKER.search(sentence)):
            return match[0]
    return None


def _is_negated(text: str, word: Word) -> bool:
    return bool(_NEGATION.search(text[max(word.start - 20, 0) : word.start]))


def _has_swapped_roles(alignment: Alignment, text: str, hypothesis: str) -> bool:
    """Return whether `hypothesis` swaps the subject and the object of `text`, or swaps "from" and "to"."""
    sorted_pairs = sorted(alignment.shared_pairs + alignment.path_pairs, key=lambda pair: pair[1].word.start)
    pairs = [
        (source, target)
        for source, target in sorted_pairs
        if not target.is_compound and _is_verb(source) == _is_verb(target)
    ]
    if any(
        {_find_direction(text, source.word), _find_direction(hypothesis, target.word)} == {"from", "to"}
        for source, target in pairs
    ):
        return True
    verb_index = next((index for index, (_, target) in enumerate(pairs) if _is_verb(target)), 0)
    subjects = [source for source, target in pairs[:verb_index] if target.word_class in ("n", "p")]
    if not subjects:
        return False
    text_verb, claim_verb = pairs[verb_index]
    is_text_passive = _is_passive(text, text_verb.word)
    has_same_voice = is_text_passive == _is_passive(hypothesis, claim_verb.word)
    if subjects[-1].word.start > text_verb.word.start:
        return has_same_voice and len(pairs) > verb_index + 1
    objects = [source for source, target in pairs[verb_index + 1 :] if target.word_class in ("n", "p")]
    if not objects:
        return False
    is_object_first = objects[0].word.start < subjects[-1].word.start
    return not has_same_voice or (is_object_first and not is_text_passive)


def _is_verb(word: CoreWord) -> bool:
    return word.word_class == "v"


def _is_passive(text: str, verb: Word) -> bool:
    passive_marker = _PASSIVE.search(text[max(verb.start - 30, 0) : verb.start]) or text.startswith(" by ", verb.end)
    return bool(passive_marker) and not verb.text.endswith("ing")


def _find_direction(text: str, word: Word) -> str | None:
    """Return "from" or "to" if that preposition precedes `word`, else None. "into" counts as "to"."""
    match = _DIRECTION.search(text[max(word.start - 12, 0) : word.start])
    return match[1].removeprefix("in") if match else None
