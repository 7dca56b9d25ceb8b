"""Count and remove the explicit negators of each language. A language without a data file has none."""

from functools import lru_cache

import regex

from crossclaim.domain.languages.word_lists import get_word_lists
from crossclaim.domain.languages.word_patterns import build_word_pattern, join_alternatives


def count_negations(text: str, language: str) -> int:
    """Return the number of negators and negation affixes in `text`.

    >>> count_negations("The driver was not hurt, and didn't call the police.", "en")
    2
    """
    return len(_compile_negation_pattern(language).findall(text))


def remove_negations(text: str, language: str) -> str:
    """Return `text` without its negators. The result may be ungrammatical, which the NLI model tolerates."""
    return " ".join(_compile_negation_pattern(language).sub("", text).split())


@lru_cache(256)
def _compile_negation_pattern(language: str) -> regex.Pattern[str]:
    word_lists = get_word_lists(language)
    pattern = join_alternatives([build_word_pattern(word_lists.negators), *word_lists.negation_affixes])
    return regex.compile(pattern, regex.I | regex.V1)
