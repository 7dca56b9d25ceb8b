"""Value types for the result of a check."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from crossclaim.domain.definitions.justifications import Justification
from crossclaim.domain.discourse.rst_tree import Offsets


class Label(StrEnum):
    """NLI labels, in the order of the NLI model's outputs."""

    ENTAILMENT = "entailment"
    NEUTRAL = "neutral"
    CONTRADICTION = "contradiction"


LABELS = tuple(Label)


@dataclass(frozen=True)
class Evidence:
    """A passage that the verdict is based on. `text` is exactly `start:end` of the document's text."""

    document: str | int
    """A stored document's id, or the index of a supplied text."""
    start: int
    end: int
    text: str
    score: float
    relation: str | None
    """The RST relation that attaches the passage to the rest of its document, or None if it spans the whole tree."""
    role: str | None
    """Whether the passage is the nucleus or the satellite of that relation."""
    attributed_to: str | None = None
    """The attribution, such as "police said". None if the passage has no attribution."""


@dataclass(frozen=True)
class Clause:
    """A part of the claim. `evidence` holds indexes into the verdict's evidence."""

    start: int
    end: int
    text: str
    label: Label
    evidence: tuple[int, ...]


@dataclass(frozen=True)
class Stance:
    """The stance of one document, or of one speaker in it, on the claim."""

    document: str | int
    start: int
    end: int
    text: str
    label: Label
    speaker: str | None
    source: str | None
    published: str | None
    superseded: bool
    """A later document has updated or corrected the passage."""
    origin: int | None
    """Stances with the same origin have the same number. None if the origin is unknown."""


@dataclass(frozen=True)
class Origins:
    """Counts of the documents that take a stance, their distinct origins, and the documents of unknown origin."""

    reports: int = 0
    origins: int = 0
    unknown: int = 0

    @classmethod
    def from_stances(cls, stances: Sequence[Stance]) -> Origins:
        documents = {stance.document for stance in stances}
        known_origin_documents = {stance.document for stance in stances if stance.origin}
        origins = {stance.origin for stance in stances if stance.origin}
        return cls(len(documents), len(origins), len(documents - known_origin_documents))

    def __str__(self) -> str:
        counts = ((self.reports, "report"), (self.origins, "origin"))
        parts = [f"{count} {noun}{'s' * (count != 1)}" for count, noun in counts if count]
        return ", ".join(parts + [f"{self.unknown} of unknown origin"] * bool(self.unknown))


@dataclass(frozen=True)
class Occurrence:
    """The result for one event, in a check against the whole store."""

    event: str
    title: str
    label: Label
    disputed: bool
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Sentence:
    """A sentence of the claim, which is checked independently."""

    start: int
    end: int
    text: str
    label: Label
    probabilities: dict[Label, float]
    evidence: tuple[int, ...]
    disputed: bool = False
    stances: tuple[Stance, ...] = ()
    origins: Origins = Origins()
    events: tuple[Occurrence, ...] = ()


@dataclass(frozen=True)
class Verdict:
    claim: str
    label: Label
    probabilities: dict[Label, float]
    clauses: tuple[Clause, ...]
    evidence: tuple[Evidence, ...]
    """Strongest first. In a neutral verdict, these passages are relevant to the claim but inconclusive."""
    disputed: bool = False
    justification: Justification = field(default_factory=Justification)
    sentences: tuple[Sentence, ...] = ()
    undated: int = 0
    """The number of documents that a date filter excluded because they have no date."""
    stances: tuple[Stance, ...] = ()
    origins: Origins = Origins()
    events: tuple[Occurrence, ...] = ()
    """In a check against the whole store, the result for each matching event. The first determines the verdict."""
    model: str = ""
    """The release and the model weights that produced the verdict."""

    @classmethod
    def create_without_evidence(cls, claim: str, clauses: tuple[Offsets, ...]) -> Verdict:
        """Return a neutral verdict, for a claim to which no passage is relevant."""
        return cls(
            claim,
            Label.NEUTRAL,
            {label: float(label is Label.NEUTRAL) for label in Label},
            tuple(Clause(start, end, claim[start:end], Label.NEUTRAL, ()) for start, end in clauses),
            evidence=(),
        )


def format_outcome(part: Verdict | Sentence | Clause | Occurrence | Stance) -> str:
    """Return the user-facing name of the label of `part`, or "disputed"."""
    display_names = {Label.ENTAILMENT: "supported", Label.NEUTRAL: "left open", Label.CONTRADICTION: "contradicted"}
    return "disputed" if getattr(part, "disputed", False) else display_names[part.label]
