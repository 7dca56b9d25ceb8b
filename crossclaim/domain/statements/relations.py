"""Value types for the typed relations between statements, and for casualty counts."""

from dataclasses import dataclass
from enum import StrEnum

from crossclaim.domain.discourse.passages import EduRange
from crossclaim.domain.discourse.rst_tree import Offsets


class RelationKind(StrEnum):
    SAME = "same"
    ELABORATES = "elaborates"
    CONTRADICTS = "contradicts"
    UPDATES = "updates"


CONFLICT_KINDS = (RelationKind.CONTRADICTS, RelationKind.UPDATES)


@dataclass(frozen=True)
class RelationEndpoint:
    """A passage and, if the relation concerns a number, that number's offsets in the document's text."""

    document_id: str
    edus: EduRange
    amount_offsets: Offsets | None = None


@dataclass(frozen=True)
class StatementRelation:
    """A relation in which `source` elaborates or updates `target`. The other kinds are symmetric."""

    kind: RelationKind
    source: RelationEndpoint
    target: RelationEndpoint
    conflict_type: str | None = None
    """What differs: a casualty type such as `deaths`, or `figure`, `date`, `negation`, `name` or `wording`."""


@dataclass(frozen=True)
class CasualtyCount:
    """A document's total of one casualty type for the whole event. `endpoint` locates the number."""

    casualty_type: str
    endpoint: RelationEndpoint
