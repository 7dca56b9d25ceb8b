"""Parse an Open Multilingual Wordnet tab file, which lists one language's words for the synsets of WordNet 3.0."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import langcodes

from crossclaim.domain.errors import BadInputError

_MAX_WORD_LENGTH = 200


@dataclass(frozen=True)
class WordnetTranslations:
    language: str
    attribution: str
    """The file's header line, with the wordnet's name, source and licence."""
    synset_ids_by_word: dict[str, list[str]]
    """The keys are in lower case."""


def parse_wordnet(content: str, has_synset: Callable[[str], bool]) -> WordnetTranslations:
    r"""Parse the lines of `content` whose type is `lemma` or `language:lemma`, and skip the other types.

    A line has three tab-separated fields: a synset id (`offset-pos`), a type and a word.

    >>> content = "# Example Wordnet\tspa\n02084071-n\tspa:lemma\tPerro\n"
    >>> wordnet = parse_wordnet(content, has_synset=lambda synset_id: True)
    >>> wordnet.language, wordnet.synset_ids_by_word
    ('es', {'perro': ['02084071-n']})
    """
    header, *lines = content.splitlines() or [""]
    header_fields = [field.strip() for field in header.split("\t")]
    if not header.startswith("#") or len(header_fields) < 2 or not re.fullmatch("[a-z]{2,3}", header_fields[1]):
        raise BadInputError("line 1 is not an Open Multilingual Wordnet header: `# name`, a tab, and a language code")
    synset_ids_by_word: dict[str, list[str]] = {}
    unknown_synset_count = 0
    for line_number, line in enumerate(lines, 2):
        if not line.strip() or line.startswith("#"):
            continue
        synset_id, line_type, word, *_ = (*(field.strip() for field in line.split("\t")), "", "")
        if not re.fullmatch(r"\d{8}-[nvars]", synset_id) or not line_type:
            raise BadInputError(f"line {line_number} is not a synset id, a type and a word, separated by tabs")
        synset_id = synset_id.replace("-s", "-a")
        if line_type.rpartition(":")[2] == "lemma" and 0 < len(word) <= _MAX_WORD_LENGTH:
            if has_synset(synset_id):
                synset_ids_by_word.setdefault(word.lower().replace("_", " ").replace("+", ""), []).append(synset_id)
            else:
                unknown_synset_count += 1
    if len(synset_ids_by_word) <= unknown_synset_count:
        raise BadInputError("it has few or no words for WordNet 3.0's synsets")
    return WordnetTranslations(
        langcodes.standardize_tag(header_fields[1], macro=True),
        " ".join(header_fields).lstrip("# ")[:500],
        synset_ids_by_word,
    )
