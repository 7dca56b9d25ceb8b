"""Value types for the nodes and edges of a subgraph, as the API returns them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from crossclaim.domain.discourse.rst_tree import RELATIONS
from crossclaim.domain.errors import BadInputError

MAX_SUBGRAPH_DEPTH = 8


class Unit(NamedTuple):
    """An EDU or a span of EDUs, at offsets `start:end` of `document_text`."""

    id: str
    kind: str
    document: str
    start: int
    end: int
    document_text: str

    @classmethod
    def from_edu_range(cls, document_id: str, document_text: str, first: int, stop: int, start: int, end: int) -> Unit:
        kind = "edu" if stop - first == 1 else "span"
        return cls(format_unit_id(document_id, first, stop), kind, document_id, start, end, document_text)

    @property
    def text(self) -> str:
        return self.document_text[self.start : self.end]


class Edge(NamedTuple):
    """An RST edge from a span to a child, with its relation; or a lexical edge, with its similarity."""

    kind: str
    source: str
    target: str
    relation: str | None = None
    nuclearity: str | None = None
    similarity: float | None = None


@dataclass(frozen=True)
class EdgeFilter:
    """A filter on RST edges. The subgraph has the matching edges, their endpoints and the lexical edges among those."""

    relations: tuple[str, ...] | None = None
    nuclearity: str | None = None

    def __post_init__(self) -> None:
        if unknown_relations := [name for name in self.relations or () if name not in RELATIONS]:
            raise BadInputError(f"{unknown_relations[0][:40]!r} is not a relation. They are: {', '.join(RELATIONS)}.")
        if self.nuclearity not in (None, "N", "S"):
            raise BadInputError("nuclearity is N for nuclei, or S for satellites.")

    @property
    def is_unrestricted(self) -> bool:
        return self.relations is None and self.nuclearity is None


def parse_unit_id(unit: str) -> tuple[str, int, int]:
    """Return the document id, first EDU index and stop EDU index that a unit id such as `a1#0-1` encodes."""
    if not (match := re.fullmatch(r"(.*)#([0-9]{1,9})-([0-9]{1,9})", unit, re.S)):
        raise BadInputError(f"{unit[:80]!r} is not the id of a unit, such as a1#0-1.")
    return match[1], int(match[2]), int(match[3])


def format_unit_id(document_id: str, first: int, stop: int) -> str:
    return f"{document_id}#{first}-{stop}"
