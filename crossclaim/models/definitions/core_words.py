"""Extract the core words of a text, and map each to its entries in the definition graph."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import regex

from crossclaim.domain.definitions.justifications import Step, Word
from crossclaim.domain.definitions.synsets import Lemma
from crossclaim.models.backbones.encoder import Encoder
from crossclaim.models.backbones.language_detection import detect_language
from crossclaim.models.definitions.labels import tokenize_text
from crossclaim.models.definitions.lexicon import Lexicon
from crossclaim.models.definitions.relatedness import Relatedness
from crossclaim.models.definitions.tagger import SENTENCE_KIND, Tagger
from crossclaim.models.definitions.verbalization import verbalize_translation

_ENGLISH_MARKER_WORDS = frozenset(("the", "and", "with", "that", "have", "were", "from", "this"))
_UNSPACED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}ー]+")
_MIN_TRANSLATION_SIMILARITY = 0.82
_MAX_GAP_TO_BEST = 0.03
"""An English word is an approximate translation if its similarity is within this of the best."""
_BASELINE_RANK = 20
_MIN_MARGIN_OVER_BASELINE = 0.1
"""The best similarity must exceed the similarity at `_BASELINE_RANK` by this much."""
_MAX_SUBWORD_COUNT = 4
"""A word with more subword tokens than this gets no approximate translation."""


@dataclass(frozen=True)
class GraphEntry:
    """An entry point into the graph. A non-English word has a `translation_step`, and possibly a fixed `synset_id`."""

    lemma: Lemma
    synset_id: str | None = None
    translation_step: Step | None = None


@dataclass(frozen=True, eq=False)
class CoreWord:
    word: Word
    context: str
    forms: frozenset[str]
    """The possible base forms. Two words that share a form count as the same word."""
    entries: tuple[GraphEntry, ...]
    word_class: str | None = None
    """None for a word that is not English."""
    is_compound: bool = False
    neighbors: frozenset[tuple[int, str]] = frozenset()
    """Up to two content words on each side, each with its signed distance in content words."""


@dataclass(frozen=True)
class Passage:
    text: str
    start: int = 0
    document: str | int | None = None

    def get_word(self, start: int, end: int) -> Word:
        """Return `text[start:end]` as a `Word` whose offsets refer to the document."""
        return Word(self.text[start:end], self.start + start, self.start + end, self.document)


class CoreWordExtractor:
    def __init__(self, lexicon: Lexicon, tagger: Tagger, relatedness: Relatedness, encoder: Encoder) -> None:
        self._lexicon, self._tagger, self._relatedness, self._encoder = lexicon, tagger, relatedness, encoder

    def is_english(self, text: str) -> bool:
        """Return whether the lexicon contains enough of the words of `text`, weighted by length.

        Capitalized words are ignored unless there are no others, since names are unknown in any language.
        """
        words = regex.findall(r"[\p{L}\p{M}]+", text)
        words = [word for word in words if not word[0].isupper()] or [word.lower() for word in words]
        english_words = [word for word in words if self._lexicon.has_word(word)]
        has_one_unknown_word = (
            text.isascii() and len(english_words) == len(words) - 1 and any(len(word) > 5 for word in english_words)
        )
        is_likely_english = has_one_unknown_word or not _ENGLISH_MARKER_WORDS.isdisjoint(text.lower().split())
        return sum(map(len, english_words)) / max(sum(map(len, words)), 1) >= (0.4 if is_likely_english else 0.8)

    def extract_english_words(self, passage: Passage) -> list[CoreWord]:
        """Return the nouns, verbs, adjectives, adverbs, proper nouns and multiword entries of `passage`."""
        spans = [part for token in tokenize_text(passage.text) for part in self._split_hyphenated(token)]
        words = [passage.text[slice(*span)] for span in spans]
        ((_, word_classes),) = self._tagger.tag_texts([(words, SENTENCE_KIND)])
        content_words = list(self._lexicon.iter_content_words(words, word_classes))
        single_words = [
            (start, lemma.text if lemma else words[start]) for start, stop, lemma in content_words if stop == start + 1
        ]
        core_words = []
        for start, stop, lemma in content_words:
            left_words = [text for index, text in single_words if index < start][-2:]
            right_words = [text for index, text in single_words if index >= stop][:2]
            neighbors = frozenset([*enumerate(left_words, -len(left_words)), *enumerate(right_words, 1)])
            word = passage.get_word(spans[start][0], spans[stop - 1][1])
            lowercase_word = regex.sub("['’]s$", "", word.text.lower())
            word_class, is_compound = word_classes[stop - 1], stop - start > 1
            alternative_lemma = self._lexicon.find_lemma(lowercase_word, "n" if word_class in "np" else "v")
            forms = frozenset({lowercase_word, *(form.text for form in (lemma, alternative_lemma) if form)})
            entries = (GraphEntry(lemma),) if lemma else ()
            core_words.append(CoreWord(word, passage.text, forms, entries, word_class, is_compound, neighbors))
        return core_words

    def parse_term(self, text: str) -> CoreWord:
        """Return `text` as a core word without context, with an entry for each part of speech and translation."""
        passage, key = Passage(text), " ".join(text.lower().replace("_", " ").split())
        entries = tuple(GraphEntry(lemma) for pos in "nvar" if (lemma := self._lexicon.find_lemma(key, pos)))
        entries += tuple(self._iter_translations(text, list(self._lexicon.translations)))
        entries = entries or self._approximate_translations([text], ())[0]
        return CoreWord(passage.get_word(0, len(text)), text, frozenset([key]), entries)

    def extract_foreign_words(self, passages: Sequence[Passage], english_words: Sequence[str]) -> list[CoreWord]:
        """Return the words of the non-English `passages`, translated by an added wordnet or else by the encoder.

        `english_words`, from the text being compared, extend the encoder's candidate translations.
        """
        words = [word for passage in passages for word in self._iter_foreign_words(passage)]
        untranslated_words = [word.word.text for word in words if not word.entries]
        approximate_entries = iter(self._approximate_translations(untranslated_words, english_words))
        return [word if word.entries else replace(word, entries=next(approximate_entries)) for word in words]

    def _iter_foreign_words(self, passage: Passage) -> Iterator[CoreWord]:
        text, translations = passage.text, self._lexicon.translations
        languages = sorted(translations.keys() & {detect_language(text)}) if translations else []
        spaced_text = _UNSPACED_SCRIPT.sub(lambda run: " " * len(run[0]), text)
        spans = [match.span() for match in regex.finditer(r"[\p{L}\p{M}]{3,}", spaced_text)]
        for run in _UNSPACED_SCRIPT.finditer(text):
            spans += [
                (run.start() + start, run.start() + end) for start, end in self._segment_unspaced(run[0], languages)
            ]
        for word in (passage.get_word(*span) for span in spans):
            entries = tuple(self._iter_translations(word.text, languages))
            yield CoreWord(word, text, frozenset([word.text.lower()]), entries)

    def _split_hyphenated(self, token: regex.Match[str]) -> list[tuple[int, int]]:
        """Return the span of `token`, or the spans of its hyphen-separated parts if the lexicon lacks the whole."""
        if "-" not in token[0][1:] or self._lexicon.has_word(token[0].lower()):
            return [token.span()]
        return [
            (token.start() + part.start(), token.start() + part.end()) for part in regex.finditer("[^-]+", token[0])
        ]

    def _segment_unspaced(self, run: str, languages: list[str]) -> Iterator[tuple[int, int]]:
        """Yield the word spans in `run`, a text without spaces: longest wordnet matches, or else subword tokens.

        The wordnet is that of `languages[0]`. Single characters are skipped.
        """
        if not languages:
            yield from (piece for piece in self._encoder.get_token_offsets(run) if piece[1] - piece[0] > 1)
            return
        vocabulary, offset = self._lexicon.translations[languages[0]], 0
        while offset < len(run):
            lengths = range(min(8, len(run) - offset), 1, -1)
            length = next((length for length in lengths if run[offset : offset + length] in vocabulary), 1)
            if length > 1:
                yield offset, offset + length
            offset += length

    def _iter_translations(self, word: str, languages: list[str]) -> Iterator[GraphEntry]:
        for language in languages:
            synset_ids_by_word = self._lexicon.translations[language]
            synset_ids = synset_ids_by_word.get(word.lower())
            if not synset_ids:
                synset_ids = synset_ids_by_word.get(_lemmatize_foreign_word(word, language), ())
            for synset_id in synset_ids:
                synset = self._lexicon.get_synset(synset_id)
                lemma = Lemma(synset.words[0].lower(), synset.pos)
                yield GraphEntry(lemma, synset_id, verbalize_translation(word, lemma, synset, approximate=False))

    def _approximate_translations(self, words: list[str], english_words: Sequence[str]) -> list[tuple[GraphEntry, ...]]:
        """Return the entries for the nearest English words of each of `words`, by the encoder's similarity.

        The best match needs `_MIN_TRANSLATION_SIMILARITY` and `_MIN_MARGIN_OVER_BASELINE`, because a word that the
        encoder does not know is about equally similar to many words.
        """
        if not words:
            return []
        eligible_words = [
            word for word in dict.fromkeys(words) if len(self._encoder.get_token_offsets(word)) <= _MAX_SUBWORD_COUNT
        ]
        vectors = self._relatedness.embed_texts([*eligible_words, *english_words])
        word_vectors, english_vectors = np.split(vectors, [len(eligible_words)])
        candidate_matrices = (self._relatedness.vocabulary_vectors, english_vectors)
        candidates = [*self._relatedness.vocabulary, *english_words]
        similarity_matrix = np.hstack([word_vectors @ matrix.T for matrix in candidate_matrices])
        entries_by_word = {}
        for word, similarities in zip(eligible_words, similarity_matrix, strict=True):
            best_similarity = similarities.max()
            if best_similarity < _MIN_TRANSLATION_SIMILARITY:
                continue
            baseline_similarity = np.partition(similarities, -_BASELINE_RANK)[-_BASELINE_RANK]
            if best_similarity - baseline_similarity >= _MIN_MARGIN_OVER_BASELINE:
                min_similarity = max(best_similarity - _MAX_GAP_TO_BEST, _MIN_TRANSLATION_SIMILARITY)
                nearest_indices = np.flatnonzero(similarities >= min_similarity)
                ranked_indices = nearest_indices[np.argsort(-similarities[nearest_indices])]
                forms = [candidates[index] for index in ranked_indices if len(candidates[index]) > 2]
                lemmas = dict.fromkeys(self._lexicon.find_lemma(form, pos) for form in forms for pos in "nvar")
                entries_by_word[word] = tuple(
                    GraphEntry(lemma, None, verbalize_translation(word, lemma, None, approximate=True))
                    for lemma in lemmas
                    if lemma
                )
        return [entries_by_word.get(word, ()) for word in words]


def _lemmatize_foreign_word(word: str, language: str) -> str:
    import simplemma

    try:
        return simplemma.lemmatize(word, language).lower()
    except ValueError:
        return word.lower()
