"""Each language's words for numbers and scales, from Unicode CLDR's spell-out rules and compact formats."""

from collections.abc import Iterable
from functools import lru_cache

import regex
from unicode_rbnf import RbnfEngine

from crossclaim.domain.languages.cldr import LANGUAGE_CACHE_SIZE, find_locale, get_primary_language
from crossclaim.domain.languages.word_lists import get_word_lists

_NUMBER_WORD_VALUES = (*range(2, 101), *range(200, 1001, 100))
"""1 is excluded, because its word is also an article or a pronoun in most languages."""


@lru_cache(LANGUAGE_CACHE_SIZE)
def get_number_words(language: str) -> dict[str, int]:
    """Map the lower-case words for 2 to 100 and the hundreds to 1,000, in every gender and case, to their values.

    >>> get_number_words("de")["zwölf"]
    12
    """
    return _spell_numbers(language, _NUMBER_WORD_VALUES)


def get_words_for_one(language: str) -> list[str]:
    return list(_spell_numbers(language, [1]))


def _spell_numbers(language: str, values: Iterable[int]) -> dict[str, int]:
    if get_primary_language(language) not in RbnfEngine.get_supported_languages():
        return {}
    engine = RbnfEngine.for_language(get_primary_language(language))
    return {
        regex.sub(r"[\u00ad\u200b]", "", word.lower()): value
        for value in values
        for ruleset, word in engine.format_number(value).text_by_ruleset.items()
        if "financial" not in ruleset and "days" not in ruleset and "sinokorean" not in ruleset and word != "이"
    }


@lru_cache(LANGUAGE_CACHE_SIZE)
def get_scale_words(language: str) -> dict[str, int]:
    """Map the words that multiply the preceding number (million, Mio., 万, लाख) to their multipliers."""
    locale = find_locale(language)
    multipliers = dict(get_word_lists(language).extra_scales)
    if not locale:
        return multipliers
    for length in ("short", "long"):
        for patterns in locale.compact_decimal_formats.get(length, {}).values():
            for magnitude, pattern in patterns.items():
                word = regex.sub(r"[0'.\s\p{Cf}]", "", pattern.pattern).lower()
                if "0" in pattern.pattern and word and not regex.fullmatch(r"\p{Latin}", word):
                    multipliers[word] = int(magnitude) // 10 ** (pattern.pattern.count("0") - 1)
    return multipliers
