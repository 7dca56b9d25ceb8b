"""Find the sentences of a text that assert something."""

from dataclasses import replace
from itertools import batched

from crossclaim.domain.discourse.rst_tree import Offsets
from crossclaim.domain.errors import BadInputError
from crossclaim.domain.inputs import MAX_CLAIM_LENGTH, MAX_SENTENCE_COUNT, has_words
from crossclaim.domain.text.markdown import Prose, extract_prose
from crossclaim.domain.text.sentences import is_question
from crossclaim.domain.verdicts.aggregation import split_claim
from crossclaim.models.loader import Models
from crossclaim.usecases.checking.text_analysis import Steps, TextAnalyzer

_BATCH_SIZE = 8
"""The number of sentences or line breaks in one step, which then takes less time than checking one sentence."""


def extract_claims(
    text: str, models: Models, analyzer: TextAnalyzer, *, may_pause: bool
) -> Steps[tuple[Prose, list[Offsets]]]:
    """Return the prose of `text`, and the spans in it of the sentences to check.

    Markup, headings and citations are not prose. Questions, courtesies and remarks about the text are not checked.
    The detector can mistake an opinion for a courtesy, so if it finds no claim at all, every statement is checked.
    """
    prose = yield from _restore_sentence_breaks(extract_prose(text), models)
    if not has_words(prose.text):
        return prose, []
    graphs = yield from analyzer.analyze_texts([prose.text], may_pause=may_pause)
    sentence_spans = split_claim(graphs[prose.text])
    if len(sentence_spans) > MAX_SENTENCE_COUNT or max(end - start for start, end in sentence_spans) > MAX_CLAIM_LENGTH:
        raise BadInputError(
            f"A claim has at most {MAX_SENTENCE_COUNT} sentences, each of up to {MAX_CLAIM_LENGTH:,} characters."
        )
    statement_spans = [span for span in sentence_spans if not is_question(prose.text[slice(*span)])]
    if len(sentence_spans) == len(statement_spans) == 1:
        return prose, statement_spans  # It is checked whatever the detector predicts.
    claim_spans = []
    for batch_index, spans in enumerate(batched(sentence_spans, _BATCH_SIZE, strict=False)):
        if batch_index:
            yield None
        flags = models.claim_detector.detect_assertions([prose.text[start:end] for start, end in spans])
        claim_spans += [span for span, is_assertion in zip(spans, flags, strict=True) if is_assertion]
    return prose, claim_spans or statement_spans


def _restore_sentence_breaks(prose: Prose, models: Models) -> Steps[Prose]:
    """Put back each line break that ends a sentence. The others only wrapped a line, and stay spaces."""
    characters = list(prose.text)
    for batch_index, line_starts in enumerate(batched(prose.line_starts, _BATCH_SIZE, strict=False)):
        if batch_index:
            yield None
        flags = models.claim_detector.detect_boundaries([prose.get_adjacent_lines(start) for start in line_starts])
        for line_start, is_boundary in zip(line_starts, flags, strict=True):
            characters[line_start - 1] = "\n" if is_boundary else " "
    return replace(prose, text="".join(characters))
