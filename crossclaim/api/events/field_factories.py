"""Factories for the paginated `Event` fields that list results extracted from the event's documents."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from itertools import islice
from typing import Any

import strawberry

from crossclaim.api.graphql.context import Info
from crossclaim.api.graphql.list_arguments import Filter, ListArguments
from crossclaim.api.graphql.pagination import Connection
from crossclaim.domain.discourse.extraction import DiscourseExtractor
from crossclaim.domain.errors import BadInputError
from crossclaim.domain.statements.relations import RelationKind
from crossclaim.usecases.events.queries import MAX_QUERY_DOCUMENT_COUNT, ComparisonResults, KeyedFindings

ResultExtractor = Callable[[Any], KeyedFindings[object]]


def create_discourse_field(node_type: type, extract_results: ResultExtractor, description: str) -> Any:
    """Return a field that lists what `extract_results` yields from the documents' RST trees."""

    async def load_discourses(info: Info, _event_id: str, document_ids: list[str]) -> list[DiscourseExtractor]:
        await info.context.usability_check.load(())
        documents, graphs = await asyncio.gather(
            info.context.document_loader.load_many(document_ids), info.context.graph_loader.load_many(document_ids)
        )
        pairs = zip(documents, graphs, strict=True)
        return [DiscourseExtractor(document, graph) for document, graph in pairs if document and graph]

    return _create_connection_field(node_type, load_discourses, extract_results, description)


def create_comparison_field(
    node_type: type, extract_results: ResultExtractor, relation_kinds: Sequence[RelationKind], description: str
) -> Any:
    """Return a field that lists what `extract_results` yields from the statement relations of `relation_kinds`.

    Resolving the field moves the event's pending documents to the front of the comparison queue.
    """

    async def load_comparison(info: Info, event_id: str, document_ids: list[str]) -> ComparisonResults:
        services = info.context.services
        _, unprioritized_count = await info.context.pending_count_loader.load(event_id) or (0, 0)
        if unprioritized_count:
            await services.run_on_write_thread(lambda: services.events.prioritize_comparisons(event_id))
        return await asyncio.to_thread(services.events.load_comparison_results, document_ids, relation_kinds)

    return _create_connection_field(
        node_type, load_comparison, extract_results, f"{description} Incomplete until `pending` is 0."
    )


def _create_connection_field(
    node_type: type,
    load_input: Callable[[Info, str, list[str]], Awaitable[object]],
    extract_results: ResultExtractor,
    description: str,
) -> Any:
    async def resolve_connection(
        root: Any, info: Info, filter: Filter | None = None, first: int | None = None, after: str | None = None
    ) -> Connection[Any]:
        arguments = await ListArguments.from_graphql(info, filter, first, after)
        edu_counts, undated_count = await arguments.load_members(root.id)
        document_ids = list(edu_counts)
        if len(document_ids) > MAX_QUERY_DOCUMENT_COUNT:
            raise BadInputError(
                f"This field reads at most {MAX_QUERY_DOCUMENT_COUNT:,} reports. Narrow it with a filter."
            )
        info.context.add_cost(10 * len(document_ids))
        extractor_input = await load_input(info, root.id, document_ids)

        def extract_page() -> dict[str, object]:
            page = arguments.page
            results = ((key, result) for key, result in extract_results(extractor_input) if key > page.after_key)
            return dict(islice(results, page.limit))

        result_by_key = await asyncio.to_thread(extract_page)
        info.context.add_cost(len(result_by_key))
        return arguments.page.build_connection(list(result_by_key), list(result_by_key.values()), undated_count)

    return strawberry.field(resolve_connection, description=description, graphql_type=Connection[node_type])  # type: ignore[valid-type]
