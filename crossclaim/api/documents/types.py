"""GraphQL types for stored documents and their passages."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import strawberry

from crossclaim.api.documents.graph_types import TreeNode, Unit
from crossclaim.api.graphql.context import Info
from crossclaim.domain.discourse import subgraphs
from crossclaim.domain.documents import hash_text
from crossclaim.domain.text.sentences import extract_headline
from crossclaim.ingest.formats.rs3 import write_rs3

if TYPE_CHECKING:
    from crossclaim.api.events.types import Event

_CHARACTERS_PER_COST_UNIT = 1000


@strawberry.type
class Version:
    text: str
    hash: str
    fetched: str
    published: str | None
    title: str | None
    url: str | None


@strawberry.type
class Kinship:
    document: strawberry.ID
    similarity: float
    copy: bool


@strawberry.type
class Document:
    id: strawberry.ID
    language: str
    title: str | None
    text: str
    published: str | None = strawberry.field(
        description="The publication date or time in ISO 8601, with a time zone if one was supplied."
    )
    published_inferred: bool = strawberry.field(
        description="True if no date was supplied and `published` was inferred from the dateline."
    )
    source: str | None
    url: str | None
    copy_of: strawberry.ID | None = strawberry.field(
        description="The id of the report that this one duplicates or translates."
    )
    edu_count: int
    event_id: strawberry.ID
    fetched: str = strawberry.field(description="The time at which the text was fetched, or else submitted.")

    @strawberry.field(description="The SHA-256 hash of the UTF-8 encoded text.")
    def hash(self) -> str:
        return hash_text(self.text)

    @strawberry.field(description="The report's earlier versions, oldest first.")
    async def versions(self, info: Info) -> list[Version]:
        versions = await info.context.version_loader.load(self.id) or []
        info.context.add_cost(sum(1 + len(version.text) // _CHARACTERS_PER_COST_UNIT for version in versions))
        return [Version(**vars(version)) for version in versions]

    @strawberry.field(description="The title, or the first words of the text if there is no title.")
    def headline(self) -> str:
        return self.title or extract_headline(self.text)

    @strawberry.field(
        description="The original if this report is a copy, otherwise the most similar report stored earlier in its "
        "event.",
        graphql_type=Kinship | None,
    )
    async def closest(self, info: Info) -> object:
        return await info.context.kinship_loader.load(self.id)

    @classmethod
    async def load_by_ids(cls, info: Info, ids: Sequence[str]) -> list["Document | None"]:
        info.context.add_cost(len(ids))
        documents = await info.context.document_loader.load_many(ids)
        character_count = sum(len(document.text) for document in documents if document)
        info.context.add_cost(character_count // _CHARACTERS_PER_COST_UNIT)
        rows = [vars(document).copy() if document else None for document in documents]
        return [cls(event_id=row.pop("event"), **row) if row else None for row in rows]

    @strawberry.field
    async def event(self, info: Info) -> Annotated["Event", strawberry.lazy("crossclaim.api.events.types")] | None:
        from crossclaim.api.events.types import Event

        return (await Event.load_by_ids(info, [self.event_id]))[0]

    @strawberry.field(graphql_type=list[Unit])
    async def edus(self, info: Info) -> list[subgraphs.Unit]:
        info.context.add_cost(self.edu_count)
        graph = await info.context.graph_loader.load(self.id)
        if not graph:
            return []
        return [
            subgraphs.Unit.from_edu_range(self.id, graph.text, index, index + 1, *edu)
            for index, edu in enumerate(graph.edus)
        ]

    @strawberry.field(description="The RST tree's internal nodes, in pre-order.")
    async def tree(self, info: Info) -> list[TreeNode]:
        info.context.add_cost(self.edu_count)
        graph = await info.context.graph_loader.load(self.id)
        return [TreeNode.from_span(span) for span in graph.tree] if graph else []

    @strawberry.field(description="The text and its RST tree in .rs3 format.")
    async def rs3(self, info: Info) -> str | None:
        info.context.add_cost(self.edu_count)
        graph = await info.context.graph_loader.load(self.id)
        return write_rs3(graph.text, graph.edus, graph.tree) if graph else None


@strawberry.type(
    description="An excerpt of a document. `text` is the document's text from `start` to `end` (exclusive), in code "
    "points."
)
class Passage:
    document: strawberry.ID
    start: int
    end: int
    text: str

    @strawberry.field
    async def report(self, info: Info) -> Document | None:
        return (await Document.load_by_ids(info, [self.document]))[0]
