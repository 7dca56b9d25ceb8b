"""Load the word lists in `data/`, which has one TOML file for each language."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from crossclaim.domain.languages.cldr import get_primary_language

_DATA_DIRECTORY = Path(__file__).with_name("data")
LANGUAGES = tuple(sorted(path.stem for path in _DATA_DIRECTORY.glob("*.toml")))


@dataclass(frozen=True)
class WordLists:
    """One language's lists. An entry is a case-insensitive regex, except in `negators` and `extra_scales`.

    A list that is marked "pooled" is matched in texts of every language, because the language of a short claim or of a
    dateline is often misdetected. Its entries must not have another meaning in that position in another language.
    """

    lower_bounds: Sequence[str] = ()
    """Pooled. Before a number: "at least"."""
    upper_bounds: Sequence[str] = ()
    """Pooled. Before a number: "up to"."""
    approximations: Sequence[str] = ()
    """Pooled. Before a number: "about"."""
    additives: Sequence[str] = ()
    """Words that mark a count as an increment: "another"."""
    extra_scales: Mapping[str, int] = field(default_factory=dict)
    """Multipliers that CLDR lacks: "dozen"."""

    negators: Sequence[str] = ()
    """Whole words: "not"."""
    negation_affixes: Sequence[str] = ()
    """Matched at any position in a word: "n't"."""

    deaths: Sequence[str] = ()
    """This list and the next four hold stems, which are matched at the start of a word: "kill"."""
    injuries: Sequence[str] = ()
    missing: Sequence[str] = ()
    displaced: Sequence[str] = ()
    arrests: Sequence[str] = ()
    clitic_prefix: str = ""
    """An article or conjunction that can be attached before such a stem."""

    date_labels: Sequence[str] = ()
    """Pooled. Stems that introduce a publication date: "updat"."""
    date_prepositions: Sequence[str] = ()
    """Pooled. Words of four or more letters that put the next date inside a sentence: "since"."""
    time_prepositions: Sequence[str] = ()
    """Pooled. Words between a date and its time of day: "um"."""
    hour_suffixes: Sequence[str] = ()
    """Pooled. Words after an hour: "Uhr"."""
    decades: Sequence[str] = ()
    """Pooled. Notations for a decade: "1990s"."""


def get_word_lists(language: str) -> WordLists:
    """Return the lists for a language tag. They are empty if the language has no file.

    >>> "mindestens" in get_word_lists("de-AT").lower_bounds
    True
    """
    return _load_word_lists().get(get_primary_language(language)) or WordLists()


def pool_entries(list_name: str) -> list[str]:
    """Return the distinct entries of the `WordLists` field `list_name` in all languages."""
    return sorted({entry for word_lists in _load_word_lists().values() for entry in getattr(word_lists, list_name)})


@cache
def _load_word_lists() -> dict[str, WordLists]:
    return {language: _parse_file(_DATA_DIRECTORY / f"{language}.toml") for language in LANGUAGES}


def _parse_file(path: Path) -> WordLists:
    """Return the lists in the TOML file at `path`. Table names are ignored, because they only group the lists."""
    tables = tomllib.loads(path.read_text("utf-8")).values()
    return WordLists(**{name: entries for table in tables for name, entries in table.items()})
