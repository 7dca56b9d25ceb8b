"""The GraphQL type `Event` and its resolvers."""

from collections.abc import Sequence
from typing import Any

import strawberry

from crossclaim.api.documents.graph_types import Subgraph
from crossclaim.api.documents.types import Document
from crossclaim.api.events.comparison_types import Disagreement, Series, StatementEdge
from crossclaim.api.events.field_factories import create_comparison_field, create_discourse_field
from crossclaim.api.events.result_types import Attribution, Moment, Point, Reason
from crossclaim.api.graphql.context import Info
from crossclaim.api.graphql.list_arguments import Filter, ListArguments
from crossclaim.api.graphql.pagination import Connection
from crossclaim.domain.discourse.subgraphs import MAX_SUBGRAPH_DEPTH, EdgeFilter, parse_unit_id
from crossclaim.domain.errors import BadInputError, NotFoundError
from crossclaim.domain.statements.relations import CONFLICT_KINDS, RelationKind
from crossclaim.usecases.events.queries import (
    build_timeline,
    list_attributions,
    list_disagreements,
    list_exclusives,
    list_number_series,
    list_reasons,
    list_statement_edges,
    summarize_event,
)


@strawberry.type
class Event:
    id: strawberry.ID
    title: str
    document_count: int
    languages: list[str]
    sources: list[str]
    start: str | None = strawberry.field(description="The earliest publication date of the event's dated reports.")
    end: str | None

    attributions = create_discourse_field(
        Attribution, list_attributions, "Statements and their speakers, sorted by document."
    )
    reasons = create_discourse_field(
        Reason, list_reasons, "Causal, purpose and explanation relations, sorted by document."
    )
    timeline = create_discourse_field(
        Moment, build_timeline, "Passages with a time expression, sorted by date. Undated passages come last."
    )
    summary = create_discourse_field(Point, summarize_event, "Statements, sorted by descending number of sources.")
    exclusives = create_discourse_field(Point, list_exclusives, "Statements that only one source makes.")
    disagreements = create_comparison_field(
        Disagreement, list_disagreements, CONFLICT_KINDS, "Conflicts between statements, sorted by descending `pairs`."
    )
    figures = create_comparison_field(
        Series, list_number_series, CONFLICT_KINDS, "One series for each quantity whose reported values differ."
    )
    statement_edges = create_comparison_field(
        StatementEdge, list_statement_edges, tuple(RelationKind), "Edges between statements, sorted by document."
    )

    @strawberry.field(description="The number of the event's reports that are queued for comparison.")
    async def pending(self, info: Info) -> int:
        return (await info.context.pending_count_loader.load(self.id) or (0, 0))[0]

    @classmethod
    async def load_by_ids(cls, info: Info, ids: Sequence[str]) -> list["Event | None"]:
        info.context.add_cost(len(ids))
        return [cls(**vars(event)) if event else None for event in await info.context.event_loader.load_many(ids)]

    @strawberry.field(description="The ids of events that were merged into this one. They remain aliases of it.")
    async def former_ids(self, info: Info) -> list[strawberry.ID]:
        return [strawberry.ID(former_id) for former_id in await info.context.former_id_loader.load(self.id) or ()]

    @strawberry.field(description="Events that started later and have a report similar to one of this event's reports.")
    async def follow_ups(self, info: Info, first: int | None = None, after: str | None = None) -> Connection["Event"]:
        page = (await ListArguments.from_graphql(info, None, first, after)).page
        ids = page.select_keys(await info.context.follow_up_loader.load(self.id) or ())
        return page.build_connection(ids, await Event.load_by_ids(info, ids[: page.size]))

    @strawberry.field
    async def documents(
        self, info: Info, filter: Filter | None = None, first: int | None = None, after: str | None = None
    ) -> Connection[Document]:
        arguments = await ListArguments.from_graphql(info, filter, first, after)
        members, page = await arguments.load_members(self.id), arguments.page
        ids = page.select_keys(members.edu_counts)
        return page.build_connection(ids, await Document.load_by_ids(info, ids[: page.size]), members.undated_count)

    @strawberry.field(
        description="The units and edges of one page of the event's documents. `relations` and `nuclearity` (`N` or "
        "`S`) select the matching RST edges, their endpoints, and the lexical edges between those "
        "endpoints. `around`, a unit id, selects the units within `depth` edges of that unit."
    )
    async def subgraph(
        self,
        info: Info,
        filter: Filter | None = None,
        document_ids: list[strawberry.ID] | None = None,
        relations: list[str] | None = None,
        nuclearity: str | None = None,
        around: strawberry.ID | None = None,
        depth: int = 2,
        first: int | None = None,
        after: str | None = None,
    ) -> Subgraph:
        arguments, context = await ListArguments.from_graphql(info, filter, first, after), info.context
        edge_filter = EdgeFilter(None if relations is None else tuple(relations), nuclearity)
        members = await arguments.load_members(self.id)
        neighborhood = await _load_neighborhood(info, around, depth) if around else None
        allowed_ids = set(members.edu_counts)
        if neighborhood:
            allowed_ids &= {parse_unit_id(unit_id)[0] for unit_id in neighborhood}
        if document_ids is not None:
            allowed_ids &= set(document_ids)
        ids = arguments.page.select_keys(allowed_ids)
        page_ids = ids[: arguments.page.size]
        # Each EDU adds about one span node and two RST edges.
        context.add_cost(4 * sum(members.edu_counts[document_id] for document_id in page_ids))
        subgraphs = await context.subgraph_loader.load_many([(document_id, edge_filter) for document_id in page_ids])
        context.add_cost(sum(edge.relation is None for _, document_edges in subgraphs for edge in document_edges))
        nodes: list[Any] = [
            unit for units, _ in subgraphs for unit in units if not neighborhood or unit.id in neighborhood
        ]
        edges: list[Any] = [
            edge
            for _, document_edges in subgraphs
            for edge in document_edges
            if (edge.relation or edge.target.rpartition("#")[0] in allowed_ids)
            and (not neighborhood or {edge.source, edge.target} <= neighborhood)
        ]
        page_info = arguments.page.build_page_info(ids)
        return Subgraph(
            nodes=nodes, edges=edges, page_info=page_info, undated=members.undated_count, document_ids=page_ids
        )


async def _load_neighborhood(info: Info, unit_id: str, depth: int) -> set[str]:
    """Return the ids of the units within `depth` edges of `unit_id`, including `unit_id` itself."""
    if not 0 <= depth <= MAX_SUBGRAPH_DEPTH:
        raise BadInputError(f"depth is {depth}, and must be from 0 to {MAX_SUBGRAPH_DEPTH}.")
    if not (neighborhood := await info.context.neighborhood_loader.load((unit_id, depth))):
        raise NotFoundError(f"No unit has the id {unit_id!r}.")
    return neighborhood
