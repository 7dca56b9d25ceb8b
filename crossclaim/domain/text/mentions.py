"""Extract names and numbers as keys that match across languages, scripts and notations."""

import regex
from anyascii import anyascii

from crossclaim.domain.languages.cldr import get_month_names, get_weekday_names
from crossclaim.domain.text.caches import cache_by_text
from crossclaim.domain.text.quantities import NUMBER_PATTERN, extract_digits

_NUMBER = regex.compile(NUMBER_PATTERN)
_CAPITALIZED_WORD = regex.compile(r"\b\p{Lu}[\p{L}\p{M}]{2,}")
_MID_SENTENCE_CAPITALIZED_WORD = regex.compile(r'(?<!(?:^|[.!?\n"“])\s{0,3})' + _CAPITALIZED_WORD.pattern)
_LOWERCASE_WORD = regex.compile(r"\b\p{Ll}+")
_LONG_WORD = regex.compile(r"(\w{5,6})\w*")
_PHONETIC_REPLACEMENTS = (("ph", "f"), ("kh", "h"), ("th", "t"), ("ck", "k"), ("x", "ks"))
_PHONETIC_LETTER_TABLE = str.maketrans("cqwzyj", "kkvsii")
_CONSONANT_CLASS_TABLE = str.maketrans("cqgzvpdl", "kkksbbtr")
_MAX_NAME_KEY_LENGTH = 5


def extract_number_keys(text: str) -> frozenset[str]:
    """Return the ASCII digits of each number, whatever its script and separators: 12,500 = 12.500 = ١٢٥٠٠."""
    return frozenset(map(extract_digits, _NUMBER.findall(text)))


def extract_name_keys(text: str) -> frozenset[str]:
    """Return a phonetic prefix of each capitalized word, in Latin letters: Macron = Макрона."""
    return frozenset(filter(None, map(_compute_name_key, set(_CAPITALIZED_WORD.findall(text)))))


def extract_proper_names(text: str) -> list[tuple[str, int]]:
    """Return (key, offset) for each capitalized word that neither starts a sentence nor also occurs in lower case."""
    lowercase_words = set(_LOWERCASE_WORD.findall(text))
    matches = (
        match for match in _MID_SENTENCE_CAPITALIZED_WORD.finditer(text) if match[0].lower() not in lowercase_words
    )
    return [(_compute_name_key(match[0]), match.start()) for match in matches]


def find_unmatched_names(text: str, reference_text: str) -> list[str]:
    """Return the names in `text` that have no phonetic match in `reference_text`, in any script."""
    reference_consonants = _encode_consonants(reference_text)
    names = (match[0] for match in _MID_SENTENCE_CAPITALIZED_WORD.finditer(text))
    calendar_names = {*get_weekday_names("en"), *get_month_names("en")}
    return [
        name
        for name in names
        if name.lower() not in calendar_names and _encode_consonants(name)[:3] not in reference_consonants
    ]


def extract_stems(text: str) -> list[tuple[str, int]]:
    """Return (lower-case prefix of up to 6 characters, offset) for each word of 5 or more characters."""
    return [(match[1].lower(), match.start()) for match in _LONG_WORD.finditer(text)]


def extract_mention_keys(text: str) -> frozenset[str]:
    """Return the name keys and number keys. Each has only ASCII letters or digits, so is safe in a Lucene query.

    >>> sorted(extract_mention_keys("Macron thanked 12,500 volunteers."))
    ['12500', 'makro']
    >>> sorted(extract_mention_keys("Макрон поблагодарил 12 500 волонтёров."))
    ['12500', 'makro']
    """
    return extract_name_keys(text) | extract_number_keys(text)


@cache_by_text(1 << 16)
def _compute_name_key(word: str) -> str:
    key = regex.sub("[^a-z]", "", anyascii(word).lower())
    for spelling, replacement in _PHONETIC_REPLACEMENTS:
        key = key.replace(spelling, replacement)
    return regex.sub(r"(.)\1+", r"\1", key.translate(_PHONETIC_LETTER_TABLE))[:_MAX_NAME_KEY_LENGTH]


def _encode_consonants(text: str) -> str:
    """Transliterate `text` and return only its consonants, with similar sounds merged and repeats collapsed."""
    consonants = regex.sub("[^b-z]|[eiouyhwj]", "", anyascii(text).lower().replace("ph", "f").replace("x", "ks"))
    return regex.sub(r"(.)\1+", r"\1", consonants.translate(_CONSONANT_CLASS_TABLE))
