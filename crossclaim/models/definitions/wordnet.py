"""Read WordNet 3.0 from its database files. Entries are parsed on demand."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from crossclaim.domain.definitions.synsets import Lemma, Pointer, Relation, Synset
from crossclaim.domain.text.caches import cache_by_text

_POS_FILE_NAMES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_SENSE_KEY_POS = dict(zip("12345", "nvara", strict=True))
_RELATION_BY_SYMBOL = {
    "@": Relation.HYPERNYM,
    "@i": Relation.INSTANCE_OF,
    "#p": Relation.PART_OF,
    "*": Relation.ENTAILS,
    ">": Relation.CAUSES,
    "&": Relation.SIMILAR,
    "+": Relation.DERIVATION,
    "\\": Relation.DERIVATION,
    "!": Relation.ANTONYM,
}
_SUFFIX_RULES = {
    "n": (
        ("s", ""),
        ("ses", "s"),
        ("xes", "x"),
        ("zes", "z"),
        ("ches", "ch"),
        ("shes", "sh"),
        ("men", "man"),
        ("ies", "y"),
    ),
    "v": (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "a": (("er", ""), ("est", ""), ("er", "e"), ("est", "e")),
    "r": (),
}
"""The (inflected suffix, base suffix) pairs of each part of speech."""
_EXAMPLES_START = re.compile(r'[;:,]? *(?:e\.g\.,? *)?"')


class WordNet:
    def __init__(self, jar_path: Path) -> None:
        with zipfile.ZipFile(jar_path) as archive:
            paths = {path.rpartition("/")[2]: path for path in archive.namelist()}

            def read_member(name: str) -> str:
                return archive.read(paths[name]).decode("latin-1")

            self._data_by_pos = {pos: read_member(f"data.{name}") for pos, name in _POS_FILE_NAMES.items()}
            self._irregular_forms = {
                pos: {form: bases for form, *bases in map(str.split, read_member(f"{name}.exc").splitlines())}
                for pos, name in _POS_FILE_NAMES.items()
            }
            self._categories = [line.split()[1] for line in read_member("lexnames").splitlines()]
            self._sense_index: defaultdict[str, str] = defaultdict(str)
            for line in read_member("index.sense").replace("_", " ").splitlines():
                lemma, _, sense = line.partition("%")
                self._sense_index[lemma] += sense + "\n"
        self.get_senses = cache_by_text(50_000)(self._read_senses)
        self.find_lemma = cache_by_text(50_000)(self._find_lemma)

    def list_lemmas(self) -> list[Lemma]:
        keys = ((text, line[0]) for text, lines in self._sense_index.items() for line in lines.splitlines())
        return list(dict.fromkeys(Lemma(text, _SENSE_KEY_POS[pos_digit]) for text, pos_digit in keys))

    def _read_senses(self, lemma: Lemma) -> list[tuple[str, int]]:
        """Return (synset id, count in WordNet's tagged corpus) for each sense of `lemma`, most frequent first."""
        rows = (line.rsplit(" ", 3) for line in self._sense_index.get(lemma.text, "").splitlines())
        ranked_senses = sorted(
            (int(rank), offset, int(count)) for key, offset, rank, count in rows if _SENSE_KEY_POS[key[0]] == lemma.pos
        )
        return [(f"{offset}-{lemma.pos}", count) for _, offset, count in ranked_senses]

    def list_base_forms(self, word: str, pos: str) -> list[str]:
        """Return the possible base forms of the lowercase `word`, whether or not WordNet contains them."""
        regular_bases = [
            word.removesuffix(suffix) + base_suffix
            for suffix, base_suffix in _SUFFIX_RULES[pos]
            if word.endswith(suffix)
        ]
        return [
            *self._irregular_forms[pos].get(word, ()),
            word,
            *(base for base in regular_bases if len(base) > 1 and word[-2:] != "ss"),
        ]

    def _find_lemma(self, word: str, pos: str) -> Lemma | None:
        """Return the most frequent lemma of which the lowercase `word` can be a form, or None."""
        lemmas = [Lemma(base, pos) for base in self.list_base_forms(word, pos) if base in self._sense_index]
        return max(filter(self.get_senses, lemmas), key=self.get_frequency, default=None)

    def get_frequency(self, lemma: Lemma) -> int:
        """Return the number of occurrences of `lemma` in WordNet's tagged corpus."""
        return sum(count for _, count in self.get_senses(lemma))

    def list_synset_ids(self, parts_of_speech: str = "nvar") -> list[str]:
        return [
            f"{offset}-{pos}" for pos in parts_of_speech for offset in re.findall(r"\n(\d{8}) ", self._data_by_pos[pos])
        ]

    def has_synset(self, synset_id: str) -> bool:
        offset, _, pos = synset_id.partition("-")
        return (
            pos in self._data_by_pos
            and offset.isdecimal()
            and self._data_by_pos[pos].startswith(f"{offset} ", int(offset))
        )

    def get_synset(self, synset_id: str) -> Synset:
        """Return the synset without role segments. Its definition is the gloss without the examples."""
        header, gloss = self._read_data_line(synset_id)
        _, category, _, word_count, *fields = header.split()
        raw_words, pointer_fields = fields[: 2 * int(word_count, 16) : 2], fields[2 * int(word_count, 16) :]
        raw_pointers = (pointer_fields[1 + 4 * index : 5 + 4 * index] for index in range(int(pointer_fields[0])))
        pointers = tuple(
            Pointer(
                _RELATION_BY_SYMBOL[symbol],
                f"{offset}-{pos.replace('s', 'a')}",
                int(word_numbers[:2], 16),
                int(word_numbers[2:], 16),
            )
            for symbol, offset, pos, word_numbers in raw_pointers
            if symbol in _RELATION_BY_SYMBOL
        )
        words = tuple(word.partition("(")[0].replace("_", " ") for word in raw_words)
        definition = _EXAMPLES_START.split(gloss, maxsplit=1)[0].strip(" ;:\n")
        return Synset(synset_id, synset_id[-1], words, definition, self._categories[int(category)], pointers=pointers)

    def get_examples(self, synset_id: str) -> list[str]:
        return re.findall(r'"([^"]+)"', self._read_data_line(synset_id)[1])

    def iter_glosses(self) -> Iterator[str]:
        return (gloss for text in self._data_by_pos.values() for gloss in re.findall(r" \| (.*)", text))

    def _read_data_line(self, synset_id: str) -> tuple[str, str]:
        """Return the header and the gloss of the synset's line, whose offset is the first part of `synset_id`."""
        text, start = self._data_by_pos[synset_id[-1]], int(synset_id[:8])
        header, _, gloss = text[start : text.index("\n", start)].partition(" | ")
        return header, gloss
