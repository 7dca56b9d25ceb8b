"""Estimate the frequency and countability of English words from WordNet's glosses."""

import math
import re
from collections import Counter

from crossclaim.domain.definitions.synsets import Lemma
from crossclaim.models.definitions.wordnet import WordNet

_MIN_IDF = {"v": 4.9, "n": 3.9, "a": 3.9, "r": 5.2}
"""The inverse document frequency, by part of speech, below which a lemma is vague.

Light verbs and adverbs connect unrelated words, while a noun as frequent as "water" is still informative.
"""
_LEMMATIZED_FORM_COUNT = 2500
"""Only this many of the most frequent word forms contribute to the lemma counts."""


class WordStatistics:
    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        glosses = list(wordnet.iter_glosses())
        text = "\n".join(glosses).lower()
        self._form_counts = Counter(re.findall("[a-z]+", text))
        self._indefinite_counts = Counter(
            re.findall(r"\ban? ([a-z]+)(?= (?:of|that|in|for|to|with|who|or)\b|[^ a-z-])", text)
        )
        self._gloss_count = len(glosses)
        self._lemma_counts: Counter[Lemma] = Counter()
        for form, count in self._form_counts.most_common(_LEMMATIZED_FORM_COUNT):
            if lemmas := [lemma for pos in "nvar" if (lemma := wordnet.find_lemma(form, pos))]:
                self._lemma_counts[max(lemmas, key=wordnet.get_frequency)] += count

    def __contains__(self, form: str) -> bool:
        return form in self._form_counts

    def get_most_common_forms(self, count: int) -> list[str]:
        return [form for form, _ in self._form_counts.most_common(count)]

    def is_vague(self, lemma: Lemma) -> bool:
        """Return whether the inverse document frequency of `lemma` is below `_MIN_IDF`, with glosses as documents."""
        return math.log(self._gloss_count / (1 + self._lemma_counts[lemma])) < _MIN_IDF[lemma.pos]

    def is_countable(self, noun: str) -> bool | None:
        """Return whether `noun` often follows "a" or "an" or is plural; None if it is too rare or mostly a verb."""
        singular_count = self._form_counts[noun]
        plural_count = self._form_counts[re.sub("(?<=[^aeiou])y$", "ie", re.sub("(s|x|ch|sh)$", r"\1e", noun)) + "s"]
        is_mostly_verb = self._wordnet.get_frequency(Lemma(noun, "v")) > self._wordnet.get_frequency(Lemma(noun, "n"))
        if singular_count < 12 or is_mostly_verb:
            return None
        return 4 * self._indefinite_counts[noun] + plural_count > 0.25 * singular_count
