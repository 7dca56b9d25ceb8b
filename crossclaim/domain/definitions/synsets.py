"""Types of the definition graph: synsets, and their definitions segmented into the paper's 12 semantic roles."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Role(StrEnum):
    SUPERTYPE = "supertype"
    DIFFERENTIA_QUALITY = "differentia quality"
    DIFFERENTIA_EVENT = "differentia event"
    EVENT_LOCATION = "event location"
    EVENT_TIME = "event time"
    ORIGIN_LOCATION = "origin location"
    QUALITY_MODIFIER = "quality modifier"
    PURPOSE = "purpose"
    ASSOCIATED_FACT = "associated fact"
    ACCESSORY_DETERMINER = "accessory determiner"
    ACCESSORY_QUALITY = "accessory quality"
    PARTICLE = "particle"


ROLE_BY_LETTER = dict(zip("SQELTGMPFDAR", Role, strict=True))
"""The one-letter role codes that label files use."""

EDGE_TYPE_BY_ROLE = {
    Role.SUPERTYPE: "has_supertype",
    Role.DIFFERENTIA_QUALITY: "has_diff_qual",
    Role.DIFFERENTIA_EVENT: "has_diff_event",
    Role.EVENT_LOCATION: "at_location",
    Role.EVENT_TIME: "at_time",
    Role.ORIGIN_LOCATION: "has_origin_loc",
    Role.QUALITY_MODIFIER: "has_qual_modif",
    Role.PURPOSE: "has_purpose",
    Role.ASSOCIATED_FACT: "has_assoc_fact",
    Role.ACCESSORY_DETERMINER: "has_acc_det",
    Role.ACCESSORY_QUALITY: "has_acc_qual",
    Role.PARTICLE: "has_particle",
}
"""The type of the edge to a node of each role, in RDF and (in upper case) in Neo4j."""

_PARENT_ROLES = {
    Role.EVENT_LOCATION: Role.DIFFERENTIA_EVENT,
    Role.EVENT_TIME: Role.DIFFERENTIA_EVENT,
    Role.QUALITY_MODIFIER: Role.DIFFERENTIA_QUALITY,
}


class Relation(StrEnum):
    """The WordNet relations between synsets that definition paths use."""

    HYPERNYM = "hypernym"
    INSTANCE_OF = "instance of"
    PART_OF = "part of"
    ENTAILS = "entails"
    CAUSES = "causes"
    SIMILAR = "similar"
    DERIVATION = "derivation"
    ANTONYM = "antonym"


class Lemma(NamedTuple):
    """A word's dictionary form, in lower case, and its part of speech: n, v, a or r."""

    text: str
    pos: str


class Pointer(NamedTuple):
    """A WordNet pointer to the synset whose id is `target`.

    `source_word` and `target_word` are 1-based indexes into each synset's words; 0 means all of its words.
    """

    relation: Relation
    target: str
    source_word: int
    target_word: int


@dataclass(frozen=True)
class Segment:
    """The substring `start:end` of a definition that has one semantic role."""

    role: Role
    start: int
    end: int
    heads: tuple[Lemma, ...] = ()


@dataclass(frozen=True)
class Synset:
    """A set of synonyms and their definition.

    `id` is the WordNet 3.0 offset and part of speech, as in 02942699-n, or `glossary/term`.
    """

    id: str
    pos: str
    words: tuple[str, ...]
    definition: str
    category: str
    segments: tuple[Segment, ...] = ()
    pointers: tuple[Pointer, ...] = ()

    def iter_pointers(self, *relations: Relation) -> Iterator[Pointer]:
        return (pointer for pointer in self.pointers if pointer.relation in relations)

    def find_parent_index(self, index: int) -> int | None:
        """Return the index of the parent of segment `index`, or None if its parent is the synset itself.

        As in the paper, the synset links to its supertype and the supertype to the other roles, except that the parent
        of an event location or time is its event, and the parent of a modifier is its quality.
        """
        segment = self.segments[index]
        if segment.role is Role.SUPERTYPE:
            return None

        def measure_distance(other_index: int) -> tuple[int, int]:
            low, high = sorted((segment.start, self.segments[other_index].start))
            return self.definition.count(";", low, high), abs(other_index - index)

        for role in (_PARENT_ROLES.get(segment.role), Role.SUPERTYPE):
            candidates = [other_index for other_index, candidate in enumerate(self.segments) if candidate.role is role]
            if candidates:
                return min(candidates, key=measure_distance)
        return None


@dataclass(frozen=True)
class Addition:
    """A glossary or wordnet that was added to the dictionary.

    `name` is the glossary's name or the wordnet's language. `size` is its number of terms or words.
    """

    kind: str
    name: str
    size: int
    credit: str | None
