"""Detect casualty types from each language's word stems for dead, injured, missing, displaced and arrested."""

from functools import lru_cache

import regex

from crossclaim.domain.languages.word_lists import get_word_lists
from crossclaim.domain.languages.word_patterns import UNSPACED_SCRIPTS, WORD_END, WORD_START, join_alternatives

CASUALTY_TYPES = ("deaths", "injuries", "missing", "displaced", "arrests")


def detect_casualty_type(text: str, offset: int, language: str) -> str | None:
    """Return the casualty type of the term nearest to `offset`, or None if `text` has no casualty term.

    A term before `offset` has 4 characters added to its distance, so a term after it is slightly preferred.

    >>> text = "12 killed and 30 injured"
    >>> detect_casualty_type(text, text.index("12"), "en"), detect_casualty_type(text, text.index("30"), "en")
    ('deaths', 'injuries')
    """
    candidates = (
        (match.start() - offset if match.start() >= offset else offset - match.end() + 4, casualty_type)
        for casualty_type, pattern in _compile_casualty_patterns(language).items()
        for match in pattern.finditer(text)
    )
    return min(candidates, default=(0, None))[1]


@lru_cache(256)
def _compile_casualty_patterns(language: str) -> dict[str, regex.Pattern[str]]:
    word_lists = get_word_lists(language)
    word_start = rf"(?:(?<![\p{{L}}\p{{M}}]){word_lists.clitic_prefix}|(?=[{UNSPACED_SCRIPTS}\p{{Hangul}}]))"
    return {
        casualty_type: regex.compile(word_start + join_alternatives(getattr(word_lists, casualty_type)), regex.I)
        for casualty_type in CASUALTY_TYPES
    }


def has_additive(text: str, language: str) -> bool:
    """Return whether `text` has a word such as "another", which marks a count as an increment."""
    pattern = WORD_START + join_alternatives(get_word_lists(language).additives) + WORD_END
    return bool(regex.search(pattern, text, regex.I))
