"""Regexes that match words in scripts with and without spaces."""

from collections.abc import Iterable

import regex

UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
"""The scripts that have no spaces between words, as the contents of a regex character class."""
WORD_START = rf"(?:\b|(?=[{UNSPACED_SCRIPTS}]))"
"""A regex for a position at which a word can start."""
WORD_END = rf"(?:\b|(?<=[{UNSPACED_SCRIPTS}]))"

_WORD = regex.compile(rf"[{UNSPACED_SCRIPTS}]|[\w--[{UNSPACED_SCRIPTS}]]+", regex.V1)


def split_words(text: str) -> list[str]:
    """Return the words of `text`. In a script without spaces, each character counts as a word.

    >>> split_words("G7 summit: 东京")
    ['G7', 'summit', '东', '京']
    """
    return _WORD.findall(text)


def build_word_pattern(words: Iterable[str]) -> str:
    """Return a regex that matches any of `words` as a whole word, longest first.

    In a script without spaces, a word matches at any position.
    """
    alternatives = join_alternatives(map(regex.escape, sorted(words, key=len, reverse=True)))
    letter = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]"
    return rf"(?<!{letter}){alternatives}(?:(?<=\p{{Hangul}})|(?!{letter}))"


def join_alternatives(patterns: Iterable[str]) -> str:
    """Return a regex group that matches any of `patterns`, or nothing if there are none."""
    return f"(?:{'|'.join(patterns) or '(?!)'})"
