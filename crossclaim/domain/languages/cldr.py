"""Look up each language's words for months, weekdays and units in Unicode CLDR.

An unknown language has no words of its own.
"""

from functools import lru_cache

import regex
from babel import Locale, UnknownLocaleError
from babel.numbers import format_decimal
from babel.units import format_unit

LANGUAGE_CACHE_SIZE = 256


def get_primary_language(language: str) -> str:
    """Return the primary subtag of a language tag: `pt` for `pt-BR`."""
    return language.partition("-")[0]


def find_language_code(name: str) -> str | None:
    """Return the code of the language whose English name is `name`, such as "German", or None."""
    return _get_language_codes().get(name.strip().lower())


@lru_cache(1)
def _get_language_codes() -> dict[str, str]:
    return {name.lower(): code for code, name in Locale("en").languages.items() if len(name) > 3}


def get_conjunctions(language: str) -> list[str]:
    """Return the words for "and" in `language`."""
    locale = find_locale(language)
    return regex.findall(r"\p{L}[\p{L}\p{M}]*", locale.list_patterns["standard"]["end"]) if locale else []


def get_past_time_templates(language: str) -> list[str]:
    """Return templates such as "{0} years ago" and "{0} months ago", where {0} is a number."""
    locale = find_locale(language)
    fields = locale._data["date_fields"] if locale else {}
    return [template for unit in ("year", "month") if unit in fields for template in fields[unit]["past"].values()]


@lru_cache(LANGUAGE_CACHE_SIZE)
def get_month_names(language: str) -> dict[str, int]:
    """Map full and abbreviated month names to 1 to 12.

    Every language includes the English names, because web pages use them.
    """
    return (_get_calendar_names("en", "months") | {"sept": 9}) | _get_calendar_names(language, "months")


@lru_cache(LANGUAGE_CACHE_SIZE)
def get_weekday_names(language: str) -> dict[str, int]:
    """Map full weekday names to 0 (Monday) to 6."""
    names = _get_calendar_names(language, "days", ("wide",))
    return names | {name.removesuffix("-feira"): day for name, day in names.items()}


@lru_cache(LANGUAGE_CACHE_SIZE)
def get_unit_names(language: str, unit: str) -> frozenset[str]:
    """Return the names and abbreviations of a CLDR `unit` such as `length-mile`."""
    names = (
        format_unit(count, unit, length, locale=locale).replace(format_decimal(count, locale=locale), "")
        for locale in filter(None, [find_locale(language)])
        for length in ("long", "short")
        for count in (1, 3, 12)
    )
    return frozenset(word for name in names if (word := name.strip().lower()) not in ("", "in"))


def _get_calendar_names(
    language: str, attribute: str, widths: tuple[str, ...] = ("wide", "abbreviated")
) -> dict[str, int]:
    locale = find_locale(language)
    tables = [
        getattr(locale, attribute)[context][width]
        for context in ("format", "stand-alone")
        for width in widths
        if locale
    ]
    return {name.lower().rstrip("."): value for table in tables for value, name in table.items()}


def find_locale(language: str) -> Locale | None:
    try:
        return Locale.parse(get_primary_language(language))
    except UnknownLocaleError, ValueError:
        return None
