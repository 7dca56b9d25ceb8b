"""Parse the numbers in a text into values, in any notation: 12.500 = 12,500, and 35万 = 350 thousand."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import regex

from crossclaim.domain.languages.cldr import get_unit_names
from crossclaim.domain.languages.number_words import get_number_words, get_scale_words
from crossclaim.domain.languages.word_lists import pool_entries
from crossclaim.domain.languages.word_patterns import WORD_START, build_word_pattern, join_alternatives

NUMBER_PATTERN = (
    r"\d{1,3}(?:(?:[.,'’٬]|, |[ \u00a0\u202f])\d{3}(?!\d))+(?:[.,٫]\d+)?|\d+(?:[.,٫]\d+|(?<!\d\d\d)\. \d\b)?"
)
"""Allows a space after a separator, as some feeds write "170, 000" and "6. 1"."""
_FRACTIONAL_PART = regex.compile(r"(?:[.,] ?(?!\d{3}$)|(?<=^0)[.,]|٫|(?<=,\d{3})\.|(?<=\.\d{3}),|(?<=\d{4})[.,])(\d+)$")
_CURRENCY_AND_END = r"\s?(?:\p{Lu}{0,2}\p{Sc} ?)?$"
_LOWER_BOUND = join_alternatives(pool_entries("lower_bounds"))
_UPPER_BOUND = join_alternatives(pool_entries("upper_bounds"))
_BOUND_PREFIX = regex.compile(f"{WORD_START}(?:(?P<lower>{_LOWER_BOUND})|{_UPPER_BOUND}){_CURRENCY_AND_END}", regex.I)
"""The leftmost match applies, so "no more than" takes precedence over "more than"."""
_APPROXIMATION_PREFIX = regex.compile(
    WORD_START + join_alternatives(pool_entries("approximations")) + _CURRENCY_AND_END, regex.I
)
_MAX_DIGIT_COUNT = 24
_CONVERSION_TOLERANCE = 0.15
_MIN_CONVERSION_MARGIN = 0.6
_METRIC_CONVERSIONS = (
    ("length-mile", 0, 1.609),
    ("speed-mile-per-hour", 0, 1.609),
    ("length-foot", 0, 0.3048),
    ("length-inch", 0, 2.54),
    ("length-inch", 0, 25.4),
    ("length-yard", 0, 0.9144),
    ("mass-pound", 0, 0.4536),
    ("area-acre", 0, 0.4047),
    ("angle-degree", 32, 5 / 9),
    ("angle-degree", 0, 5 / 9),
)
"""(CLDR unit, zero point, factor). News writes Fahrenheit temperatures and their differences as plain degrees."""


class Quantity(NamedTuple):
    start: int
    end: int
    value: float
    is_spelled_out: bool
    """The number is written in words, so it may be a homograph that is not a number."""


def extract_quantities(text: str, language: str) -> list[Quantity]:
    """Return the numbers in `text`, in text order.

    A single separator followed by three digits is a thousands separator, as it nearly always is in news.

    >>> text = "Zwölf Orte, 12.500 Häuser und 1,5 Millionen Euro"
    >>> [quantity.value for quantity in extract_quantities(text, "de")]
    [12.0, 12500.0, 1500000.0]
    """
    quantities: list[Quantity] = []
    value_by_word = get_number_words(language)
    scale_by_word = get_scale_words(language)
    previous_scale = 0
    for match in _compile_quantity_pattern(language).finditer(text):
        value = _parse_number(match["digits"]) if match["digits"] else value_by_word.get(match["word"].lower(), 0)
        scale = 1
        for word in match.captures("scale"):
            scale *= scale_by_word.get(word.lower(), 1)
        quantity = Quantity(*match.span(), value * scale, not match["digits"])
        if quantities and quantities[-1].end == quantity.start and scale < previous_scale:  # 1万2500
            previous_quantity = quantities.pop()
            quantity = previous_quantity._replace(end=quantity.end, value=previous_quantity.value + quantity.value)
        quantities.append(quantity._replace(value=float(f"{quantity.value:.12g}")))
        previous_scale = scale
    return quantities


def detect_bound(text: str, quantity: Quantity) -> int:
    """Return 1 if `quantity` follows "more than" or "at least", -1 if it follows "under" or "up to", else 0."""
    match = _BOUND_PREFIX.search(text[max(quantity.start - 24, 0) : quantity.start])
    return (1 if match["lower"] else -1) if match else 0


def is_approximate(text: str, quantity: Quantity) -> bool:
    """Return whether `quantity` follows a word such as "about" or "nearly"."""
    return bool(_APPROXIMATION_PREFIX.search(text[max(quantity.start - 24, 0) : quantity.start]))


def convert_to_metric(value: float, text: str, language: str) -> list[float]:
    """Return the metric equivalent of `value` for each imperial unit that `text` mentions."""
    return [
        (value - zero_point) * factor
        for unit, zero_point, factor in _METRIC_CONVERSIONS
        if _compile_unit_pattern(language, unit).search(text)
    ]


def matches_converted_value(converted_value: float, value: float) -> bool:
    """Return whether `value` can be a rounded form of `converted_value`, a result of `convert_to_metric`."""
    return abs(converted_value - value) <= max(_CONVERSION_TOLERANCE * value, _MIN_CONVERSION_MARGIN)


def extract_digits(number: str) -> str:
    """Return the first `_MAX_DIGIT_COUNT` digits of `number` as ASCII, without separators."""
    return "".join(str(unicodedata.decimal(char)) for char in number if char.isdecimal())[:_MAX_DIGIT_COUNT]


def _parse_number(number: str) -> float:
    if fraction := _FRACTIONAL_PART.search(number):
        return float(f"{extract_digits(number[: fraction.start()])}.{extract_digits(fraction[1])}")
    return float(extract_digits(number))


@lru_cache(256)
def _compile_quantity_pattern(language: str) -> regex.Pattern[str]:
    number = rf"(?:(?P<digits>{NUMBER_PATTERN})|(?P<word>{build_word_pattern(get_number_words(language))}))"
    return regex.compile(
        rf"{number}(?:[\s-]?(?P<scale>{build_word_pattern(get_scale_words(language))})){{0,2}}", regex.I | regex.V1
    )


@lru_cache(1024)
def _compile_unit_pattern(language: str, unit: str) -> regex.Pattern[str]:
    return regex.compile(build_word_pattern(get_unit_names(language, unit)), regex.I | regex.V1)
