"""GraphQL queries that aggregate or compare several documents."""

from asyncio import to_thread

import strawberry

from crossclaim.api.events.comparison_types import StatementEdge
from crossclaim.api.graphql.context import MODEL_CALL_COST, Info
from crossclaim.api.graphql.list_arguments import Filter, ListArguments
from crossclaim.domain.errors import BadInputError, NotFoundError
from crossclaim.domain.inputs import MAX_DOCUMENT_COUNT
from crossclaim.usecases.events.queries import align_passages

_MAX_COMPARED_DOCUMENT_COUNT = 8


@strawberry.type
class Tally:
    name: str
    reports: int


@strawberry.type
class Overview:
    reports: int
    events: int
    undated: int = strawberry.field(description="The number of matching reports that have no date.")
    days: list[Tally] = strawberry.field(description="Report counts per publication date, in chronological order.")
    languages: list[Tally] = strawberry.field(
        description="Report counts for the 200 most frequent languages. `sources` has the same limit."
    )
    sources: list[Tally]


@strawberry.type
class OverviewQuery:
    @strawberry.field(
        description="Report counts for the events in `eventIds`, or for all events if it is omitted.",
        graphql_type=Overview,
    )
    async def overview(
        self, info: Info, event_ids: list[strawberry.ID] | None = None, filter: Filter | None = None
    ) -> object:
        if len(event_ids or ()) > MAX_DOCUMENT_COUNT:
            raise BadInputError(f"An overview takes at most {MAX_DOCUMENT_COUNT:,} events.")
        info.context.add_cost(MODEL_CALL_COST)
        arguments = await ListArguments.from_graphql(info, filter, None, None)
        return await to_thread(info.context.services.events.get_overview, arguments.selection, event_ids)

    @strawberry.field(
        description=f"Pairs of matching passages among up to {_MAX_COMPARED_DOCUMENT_COUNT} documents, "
        "by the similarity rule for lexical edges. Matching passages may differ in details.",
        graphql_type=list[StatementEdge],
    )
    async def counterparts(self, info: Info, document_ids: list[strawberry.ID]) -> object:
        if len(ids := list(dict.fromkeys(document_ids))) > _MAX_COMPARED_DOCUMENT_COUNT:
            raise BadInputError(f"At most {_MAX_COMPARED_DOCUMENT_COUNT} documents can be compared in one request.")
        await info.context.usability_check.load(())
        graph_by_id = dict(zip(ids, await info.context.graph_loader.load_many(ids), strict=True))
        graphs = {str(document_id): graph for document_id, graph in graph_by_id.items() if graph}
        if missing_ids := graph_by_id.keys() - graphs.keys():
            raise NotFoundError(f"No document has the id {min(missing_ids)!r}.")
        info.context.add_cost(MODEL_CALL_COST + len(ids) * sum(len(graph.edus) for graph in graphs.values()))
        return await to_thread(align_passages, graphs)
