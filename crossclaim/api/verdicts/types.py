"""GraphQL types for verdicts."""

from asyncio import to_thread
from typing import Any

import strawberry

from crossclaim.api.definitions.justification_types import Justification
from crossclaim.api.documents.types import Document
from crossclaim.api.graphql.context import MODEL_CALL_COST, Info
from crossclaim.api.graphql.pagination import UNDATED_DESCRIPTION
from crossclaim.domain.verdicts import verdict as domain_verdicts
from crossclaim.domain.verdicts.verdict import Label
from crossclaim.ingest.export.html_report import SuppliedText, get_cited_document_ids, render_audit_page

strawberry.enum(Label, description="Whether the reports support the claim, are inconclusive, or contradict it.")


@strawberry.type
class Probabilities:
    entailment: float
    neutral: float
    contradiction: float

    @classmethod
    def from_domain(cls, probabilities: dict[Label, float]) -> "Probabilities":
        return cls(**{label.value: probability for label, probability in probabilities.items()})


@strawberry.type(
    description="An excerpt of a document. `text` is the document's text from `start` to `end` (exclusive), in code "
    "points."
)
class _CitedPassage:
    document: strawberry.ID = strawberry.field(description="A stored document's id, or an index into `texts`.")
    start: int
    end: int
    text: str

    @strawberry.field
    def stored(self) -> bool:
        return isinstance(self.document, str)

    @strawberry.field(description="The stored report, or null if the passage is from `texts`.")
    async def report(self, info: Info) -> Document | None:
        return (await Document.load_by_ids(info, [self.document]))[0] if isinstance(self.document, str) else None


@strawberry.type(description="A passage that the verdict is based on. Offsets count code points.")
class Evidence(_CitedPassage):
    score: float
    relation: str | None = strawberry.field(
        description="The RST relation that attaches the passage to the rest of its document."
    )
    role: str | None = strawberry.field(
        description="Whether the passage is the nucleus or the satellite of `relation`."
    )
    attributed_to: str | None = strawberry.field(
        description="The attribution, such as 'police said'. Null if the passage has none."
    )


@strawberry.type(description="The stance of one report, or of one speaker in it, on the claim.")
class Stance(_CitedPassage):
    label: Label
    speaker: str | None
    source: str | None
    published: str | None
    superseded: bool = strawberry.field(description="True if a later report has updated or corrected the passage.")
    origin: int | None = strawberry.field(
        description="A number shared by stances with the same origin. Null if the origin is unknown."
    )


@strawberry.type(
    description="Counts of the reports that take a stance and are not superseded, and of their independent origins."
)
class Origins:
    reports: int
    origins: int
    unknown: int = strawberry.field(
        description="The number of reports that have no speaker or source and duplicate no other report."
    )


@strawberry.type(description="The result of a check for one event.")
class Occurrence:
    event: strawberry.ID
    title: str
    label: Label
    disputed: bool
    evidence: list[Evidence]


@strawberry.type
class _AggregatedStances:
    probabilities: Probabilities
    disputed: bool = strawberry.field(description="True if one source supports the claim and another contradicts it.")
    stances: list[Stance]
    origins: Origins
    events: list[Occurrence] = strawberry.field(
        description="The result for each matching event, in a check against the whole store. The first determines the "
        "verdict."
    )


@strawberry.type
class Clause:
    start: int
    end: int
    text: str
    label: Label
    evidence: list[int] = strawberry.field(description="Indexes into `Verdict.evidence`.")


@strawberry.type(description="A sentence of the claim. Each sentence is checked independently.")
class Sentence(Clause, _AggregatedStances):
    @classmethod
    def from_domain(cls, sentence: domain_verdicts.Sentence) -> "Sentence":
        fields = vars(sentence).copy()
        return cls(probabilities=Probabilities.from_domain(fields.pop("probabilities")), **fields)


@strawberry.type
class Verdict(_AggregatedStances):
    claim: str
    label: Label
    clauses: list[Clause]
    evidence: list[Evidence]
    justification: Justification
    sentences: list[Sentence]
    undated: int = strawberry.field(description=UNDATED_DESCRIPTION)
    model: str = strawberry.field(description="The release and the model weights that produced the verdict.")
    domain_verdict: strawberry.Private[domain_verdicts.Verdict]
    texts: strawberry.Private[list[str]]

    @strawberry.field(
        description="The verdict as a self-contained HTML page for editorial review, with full sentences, URLs and "
        "dates."
    )
    async def audit(self, info: Info) -> str:
        document_ids = get_cited_document_ids(self.domain_verdict)
        info.context.add_cost(MODEL_CALL_COST // 10 + len(document_ids))
        sources: dict[str | int, Any] = {index: SuppliedText("", text) for index, text in enumerate(self.texts)}
        sources |= dict(zip(document_ids, await info.context.document_loader.load_many(document_ids), strict=True))
        return await to_thread(render_audit_page, [(self.domain_verdict, sources)])

    @classmethod
    def from_domain(cls, verdict: domain_verdicts.Verdict, texts: list[str]) -> "Verdict":
        """Convert the fields that need it. The other domain values already have their GraphQL types' attributes."""
        converted_fields: dict[str, Any] = {
            "probabilities": Probabilities.from_domain(verdict.probabilities),
            "justification": Justification.from_domain(verdict.justification),
            "sentences": [Sentence.from_domain(sentence) for sentence in verdict.sentences],
        }
        return cls(**vars(verdict) | converted_fields, domain_verdict=verdict, texts=texts)
