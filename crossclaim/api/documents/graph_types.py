"""GraphQL types for units, trees and subgraphs. Resolvers return the domain's units and edges unconverted."""

from asyncio import to_thread
from bisect import bisect_right
from enum import Enum
from functools import partial
from typing import Any

import strawberry

from crossclaim.api.definitions.justification_types import Word
from crossclaim.api.definitions.synset_types import Synset
from crossclaim.api.graphql.context import Info
from crossclaim.api.graphql.pagination import UNDATED_DESCRIPTION, PageInfo
from crossclaim.domain.discourse import rst_tree, subgraphs
from crossclaim.ingest.export.graphml import to_graphml
from crossclaim.usecases.definitions.justify import list_word_senses


@strawberry.enum
class NodeKind(Enum):
    EDU = "edu"
    SPAN = "span"


@strawberry.enum
class EdgeKind(Enum):
    RST = "rst"
    LEXICAL = "lexical"


@strawberry.type(
    description="An elementary discourse unit (EDU) or a span of EDUs. Offsets count code points, and `end` is "
    "exclusive."
)
class Unit:
    id: strawberry.ID
    kind: NodeKind
    document: strawberry.ID
    start: int
    end: int
    text: str


@strawberry.type(description="An RST tree node that joins the EDU ranges [`first`, `split`) and [`split`, `stop`).")
class TreeNode:
    first: int
    split: int
    stop: int
    nuclearity: str = strawberry.field(
        description="`NS`, `SN` or `NN`: whether the left and right children are each a nucleus (N) or a satellite (S)."
    )
    relation: str

    @classmethod
    def from_span(cls, span: rst_tree.Span) -> "TreeNode":
        return cls(**span._asdict())


@strawberry.type(description="An RST edge from a span to its child, or a lexical edge between EDUs of two documents.")
class GraphEdge:
    kind: EdgeKind
    source: strawberry.ID
    target: strawberry.ID
    relation: str | None
    nuclearity: str | None = strawberry.field(description="`N` if the child is a nucleus, `S` if it is a satellite.")
    similarity: float | None


@strawberry.type(description="Maps a word of an EDU to a synset in the definition graph.")
class Definition:
    unit: strawberry.ID
    word: Word
    synset_id: strawberry.Private[str]

    @strawberry.field
    async def synset(self, info: Info) -> Synset | None:
        return (await Synset.load_by_ids(info, [self.synset_id]))[0]


@strawberry.type(
    description="A graph paginated by document. Both endpoints of an edge are on the edge's page or an earlier one."
)
class Subgraph:
    nodes: list[Unit]
    edges: list[GraphEdge]
    page_info: PageInfo
    undated: int = strawberry.field(description=UNDATED_DESCRIPTION)
    document_ids: strawberry.Private[list[str]]

    @strawberry.field(description="This page as GraphML.")
    async def graphml(self, info: Info) -> str:
        info.context.add_cost(len(self.nodes))
        node_attributes = map(_to_graphml_attributes, self.nodes)
        edge_attributes = map(_to_graphml_attributes, self.edges)
        return await to_thread(to_graphml, node_attributes, edge_attributes)

    @strawberry.field(description="The most frequent sense of each core word in this page's English documents.")
    async def definitions(self, info: Info) -> list[Definition]:
        services, definitions = info.context.services, []
        graphs = await info.context.graph_loader.load_many(self.document_ids)
        justifier = await info.context.justifier_loader.load(())
        for document_id, graph in zip(self.document_ids, graphs, strict=True):
            if graph:
                word_senses = await services.run_on_model_thread(
                    partial(list_word_senses, justifier, document_id, graph)
                )
                info.context.add_cost(len(word_senses))
                edu_starts = [start for start, _ in graph.edus]
                for word, synset_id in word_senses:
                    edu_index = bisect_right(edu_starts, word.start) - 1
                    unit_id = strawberry.ID(subgraphs.format_unit_id(document_id, edu_index, edu_index + 1))
                    definitions.append(Definition(unit=unit_id, word=Word.from_domain(word), synset_id=synset_id))
        return definitions


def _to_graphml_attributes(element: Any) -> dict[str, object]:
    field_names = (Unit if isinstance(element, subgraphs.Unit) else GraphEdge).__annotations__
    return {name: getattr(element, name) for name in field_names} | {"kind": element.kind.upper()}
