"""The in-memory definition graph: WordNet with its role labels, and the user's glossaries and wordnets."""

import copy
import lzma
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import regex

from crossclaim.domain.definitions.synsets import Lemma, Relation, Role, Segment, Synset
from crossclaim.models.definitions.labels import parse_spans, tokenize_text
from crossclaim.models.definitions.word_statistics import WordStatistics
from crossclaim.models.definitions.wordnet import WordNet

Translations = Mapping[str, Mapping[str, Sequence[str]]]
"""The synset ids of each lowercase word, by language."""

_NEGATIONS = frozenset(
    ("not", "no", "never", "without", "lacking", "lack", "cannot", "than", "except", "against", "prevent")
)
_MAX_TERM_WORD_COUNT = 6


class Lexicon:
    def __init__(self, wordnet: WordNet, labels_path: Path) -> None:
        self.wordnet, self.word_statistics = wordnet, WordStatistics(wordnet)
        self.translations: Translations = {}
        self._synsets_by_term: dict[str, list[Synset]] = {}
        self._glossary_synsets: dict[str, Synset] = {}
        label_lines = lzma.decompress(labels_path.read_bytes()).decode().splitlines()
        self._labels_by_id = dict(line.split("\t", 1) for line in label_lines)
        self._get_labeled_synset = lru_cache(20_000)(self._read_labeled_synset)

    def with_additions(self, glossary: Sequence[Synset], translations: Translations) -> Lexicon:
        """Return a shallow copy with `glossary` and `translations` in place of any earlier additions."""
        lexicon = copy.copy(self)
        lexicon.translations = translations
        lexicon._glossary_synsets = {synset.id: synset for synset in glossary}
        lexicon._synsets_by_term = {}
        for synset in glossary:
            lexicon._synsets_by_term.setdefault(normalize_term(synset.words[0]), []).append(synset)
        return lexicon

    def get_synset(self, synset_id: str) -> Synset:
        return self._glossary_synsets.get(synset_id) or self._get_labeled_synset(synset_id)

    def get_senses(self, lemma: Lemma) -> list[tuple[str, int]]:
        """Return (synset id, count) for each sense of `lemma`: glossary senses first, then WordNet's by frequency."""
        wordnet_senses = self.wordnet.get_senses(lemma)
        glossary_ids = [synset.id for synset in self._synsets_by_term.get(lemma.text, ()) if synset.pos == lemma.pos]
        if not glossary_ids:
            return wordnet_senses
        max_count = wordnet_senses[0][1] if wordnet_senses else 0
        return [(synset_id, max_count) for synset_id in glossary_ids] + wordnet_senses

    def find_lemma(self, word: str, pos: str) -> Lemma | None:
        """Return the lemma of the lowercase `word` as a `pos`, preferring a glossary term, or None."""
        for base in self.wordnet.list_base_forms(word, pos) if self._synsets_by_term else ():
            if any(synset.pos == pos for synset in self._synsets_by_term.get(base, ())):
                return Lemma(base, pos)
        return self.wordnet.find_lemma(word, pos)

    def get_embedding_text(self, text: str) -> str:
        """Return the definition of `text` if it is a glossary term, which the encoder does not know; else `text`."""
        glossary_synsets = self._synsets_by_term.get(text)
        return glossary_synsets[0].definition if glossary_synsets else text

    def has_word(self, word: str) -> bool:
        return word in self.word_statistics or any(self.find_lemma(word, pos) for pos in "nvar")

    def iter_ancestors(self, synset: Synset, depth: int) -> Iterator[Synset]:
        """Yield the hypernyms and instance hypernyms of `synset` up to `depth` levels, nearest first."""
        level = [synset]
        for _ in range(depth):
            level = [
                self.get_synset(pointer.target)
                for child in level
                for pointer in child.iter_pointers(Relation.HYPERNYM, Relation.INSTANCE_OF)
            ]
            yield from level

    def iter_content_words(self, words: Sequence[str], word_classes: str) -> Iterator[tuple[int, int, Lemma | None]]:
        """Yield (start index, stop index, lemma or None) for each content word and each multiword entry in `words`."""
        lower_words = [regex.sub("['’]s$", "", word.lower()) for word in words]
        for start, word_class in enumerate(word_classes):
            for stop in range(min(start + _MAX_TERM_WORD_COUNT, len(words)), start + 1, -1):
                if lemma := self._find_compound(lower_words[start:stop], word_classes[start:stop]):
                    yield start, stop, lemma
                    break
            if word_class != "-" and regex.search(r"\p{L}", lower_words[start]):
                # Try the tagger's class first. It often tags participles and modifying nouns as adjectives.
                pos_order = {"p": "na", "n": "nv", "v": "van", "a": "avn", "r": "ra"}[word_class]
                lemmas = (self.find_lemma(lower_words[start], pos) for pos in pos_order)
                yield start, start + 1, next(filter(None, lemmas), None)

    def with_roles(self, synset: Synset, spans: str, word_classes: str) -> Synset:
        """Return `synset` with the segments in `spans`. A segment's heads are its content words before any negation."""
        tokens = tokenize_text(synset.definition)
        segments = []
        for segment in parse_spans(spans):
            token_indices = [
                index for index, token in enumerate(tokens) if segment.start <= token.start() < segment.end
            ]
            words = [tokens[index][0] for index in token_indices]
            words = words[: next((index for index, word in enumerate(words) if word in _NEGATIONS), None)]
            segment_classes = "".join(word_classes[index] for index in token_indices[: len(words)])
            if segment.role is Role.SUPERTYPE:
                segment_classes = "".join(
                    word_class if word in ("or", "and", ",") or (index and word_class in "-r") else synset.pos
                    for index, (word, word_class) in enumerate(zip(words, segment_classes, strict=True))
                )
            heads = dict.fromkeys(lemma for _, _, lemma in self.iter_content_words(words, segment_classes) if lemma)
            segments.append(Segment(segment.role, segment.start, segment.end, tuple(heads)))
        return replace(synset, segments=tuple(segments))

    def _find_compound(self, words: list[str], word_classes: str) -> Lemma | None:
        """Return the lemma of `words` as a glossary term, a multiword verb or a compound noun, or None."""
        if " ".join(words) in self._synsets_by_term:
            return Lemma(" ".join(words), self._synsets_by_term[" ".join(words)][0].pos)
        if word_classes[0] == "v" and len(words) <= 3 and words[-1] != "it":
            for base in self.wordnet.list_base_forms(words[0], "v"):
                if self.get_senses(lemma := Lemma(" ".join([base, *words[1:]]), "v")):
                    return lemma
        return self.find_lemma(" ".join(words), "n") if word_classes[0] != "-" and word_classes[-1] in "np" else None

    def _read_labeled_synset(self, synset_id: str) -> Synset:
        synset = self.wordnet.get_synset(synset_id)
        if synset_id not in self._labels_by_id:
            return synset
        return self.with_roles(synset, *self._labels_by_id[synset_id].split("\t"))


def normalize_term(term: str) -> str:
    return " ".join(token[0] for token in tokenize_text(term.lower()))
