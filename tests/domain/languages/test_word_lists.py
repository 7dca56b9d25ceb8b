"""Every language has every required word list, and the parsers use the lists."""

import pytest

from crossclaim.domain.languages.casualty_terms import CASUALTY_TYPES, detect_casualty_type, has_additive
from crossclaim.domain.languages.word_lists import LANGUAGES, WordLists, get_word_lists
from crossclaim.domain.text.dates import extract_dateline
from crossclaim.domain.text.numeric_mentions import extract_amounts

REQUIRED_LISTS = ("lower_bounds", "upper_bounds", "approximations", "additives", "date_labels", *CASUALTY_TYPES)
"""The other lists describe grammar that only some languages have."""


@pytest.mark.parametrize("language", LANGUAGES)
def test_language_has_every_required_list(language):
    word_lists = get_word_lists(language)
    assert [name for name in REQUIRED_LISTS if not getattr(word_lists, name)] == []
    assert word_lists.negators or word_lists.negation_affixes


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_literal_entry_is_detected_before_a_number(language):
    """Pooled lists share one pattern, so this also fails if one language's entry shadows another's."""
    word_lists = get_word_lists(language)
    expected_by_entry = {
        **dict.fromkeys(word_lists.lower_bounds, (1, False)),
        **dict.fromkeys(word_lists.upper_bounds, (-1, False)),
        **dict.fromkeys(word_lists.approximations, (0, True)),
    }
    for entry, expected in expected_by_entry.items():
        if not set(entry) & set("?[("):
            amount = extract_amounts(f"{entry} 50", language)[-1]
            assert (amount.bound, amount.is_approximate) == expected, entry


@pytest.mark.parametrize(
    ("text", "language", "expected_bound"),
    [
        ("Загинаха най-малко 50 души.", "bg", 1),
        ("Zemřelo nejméně 50 lidí.", "cs", 1),
        ("Σκοτώθηκαν τουλάχιστον 50 άνθρωποι.", "el", 1),
        ("Au murit cel puțin 50 de persoane.", "ro", 1),
        ("Minst 50 personer dödades.", "sv", 1),
        ("В стране более 50 погибших.", "ru", 1),
        ("Не более 50 погибших.", "ru", -1),
        ("Il n'y a pas plus de 50 morts.", "fr", -1),
        ("Ainakin 50 ihmistä kuoli.", "fi", 1),
    ],
)
def test_bound_and_casualty_type_are_detected(text, language, expected_bound):
    (amount,) = extract_amounts(text, language)
    assert (amount.bound, detect_casualty_type(text, amount.end, language)) == (expected_bound, "deaths")


def test_additives_apply_only_to_their_language():
    assert has_additive("alte 4 persoane", "ro")
    assert not has_additive("4 alte Menschen", "de")


def test_date_label_marks_a_dateline():
    assert extract_dateline("Uppdaterad den 4 mars 2024, av redaktionen", "sv") == "2024-03-04"


@pytest.mark.parametrize("language", ["xx", "../de", ""])
def test_unknown_language_has_empty_lists(language):
    assert get_word_lists(language) == WordLists()
