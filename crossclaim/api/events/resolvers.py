"""GraphQL queries for events, documents and passages, and mutations that edit events."""

from asyncio import to_thread
from collections.abc import Callable
from enum import Enum
from typing import Any

import strawberry

from crossclaim.api.documents.types import Document, Passage
from crossclaim.api.events.types import Event
from crossclaim.api.graphql.context import MODEL_CALL_COST, Info
from crossclaim.api.graphql.list_arguments import Filter, ListArguments
from crossclaim.api.graphql.pagination import Connection, build_score_key
from crossclaim.domain.errors import NotFoundError
from crossclaim.domain.inputs import SearchRequest, validate_record
from crossclaim.usecases.events.queries import build_quote_key
from crossclaim.usecases.events.search import SearchQuery


@strawberry.enum
class EventOrder(Enum):
    ID = "id"
    LATEST = "latest"
    LARGEST = "largest"


@strawberry.type
class EventQuery:
    @strawberry.field(
        description="Events, sorted by `order`. With `search`, a query in any language, returns the matching events, "
        "best match first."
    )
    async def events(
        self,
        info: Info,
        search: str | None = None,
        order: EventOrder = EventOrder.ID,
        filter: Filter | None = None,
        first: int | None = None,
        after: str | None = None,
    ) -> Connection[Event]:
        arguments = await ListArguments.from_graphql(info, filter, first, after)
        page, catalog = arguments.page, info.context.services.events
        if search and search.strip():
            query = await _embed_search_query(info, search)
            scores = await to_thread(catalog.search_events, query, arguments.selection)
            id_by_key = {build_score_key(score, event_id): event_id for event_id, score in scores.items()}
            keys = page.select_keys(id_by_key)
            ids = [id_by_key[key] for key in keys]
        elif order is not EventOrder.ID:
            info.context.add_cost(MODEL_CALL_COST)
            keys = await to_thread(
                catalog.list_ranked_keys, arguments.selection, order.value, page.after_key, page.limit
            )
            ids = [key.partition(" ")[2] for key in keys]
        else:
            ids = keys = await to_thread(catalog.list_ids, arguments.selection, page.after_key, page.limit)
        events = await Event.load_by_ids(info, ids[: page.size])
        return page.build_connection(keys, events, await _count_undated(arguments))

    @strawberry.field(
        description="The event with this id. The id of a merged event resolves to the event that it was merged into."
    )
    async def event(self, info: Info, id: strawberry.ID) -> Event | None:
        return (await Event.load_by_ids(info, [id]))[0]

    @strawberry.field(description="Stored reports, sorted by id.")
    async def documents(
        self, info: Info, filter: Filter | None = None, first: int | None = None, after: str | None = None
    ) -> Connection[Document]:
        arguments = await ListArguments.from_graphql(info, filter, first, after)
        page = arguments.page
        ids = await to_thread(info.context.services.documents.list_ids, arguments.selection, page.after_key, page.limit)
        documents = await Document.load_by_ids(info, ids[: page.size])
        return page.build_connection(ids, documents, await _count_undated(arguments))

    @strawberry.field
    async def document(self, info: Info, id: strawberry.ID) -> Document | None:
        return (await Document.load_by_ids(info, [id]))[0]

    @strawberry.field(description="Sentences that match `search`, a query in any language, best match first.")
    async def passages(
        self, info: Info, search: str, filter: Filter | None = None, first: int | None = None, after: str | None = None
    ) -> Connection[Passage]:
        arguments = await ListArguments.from_graphql(info, filter, first, after)
        query = await _embed_search_query(info, search)
        scores = await to_thread(info.context.services.events.search_passages, query, arguments.selection)
        quote_by_key = {build_score_key(score, build_quote_key(quote)): quote for quote, score in scores.items()}
        keys = arguments.page.select_keys(quote_by_key)
        quotes = [quote_by_key[key] for key in keys]
        return arguments.page.build_connection(keys, quotes, await _count_undated(arguments))


@strawberry.type
class EventMutation:
    @strawberry.mutation(description="Merges the other events in `ids` into the first. Their ids remain aliases of it.")
    async def merge_events(self, info: Info, ids: list[strawberry.ID]) -> Event:
        return await _edit_event(info, info.context.services.events.merge_events, ids)

    @strawberry.mutation(description="Moves the documents into a new event, and returns that event.")
    async def split_event(self, info: Info, id: strawberry.ID, document_ids: list[strawberry.ID]) -> Event:
        return await _edit_event(info, info.context.services.events.split_event, id, document_ids)

    @strawberry.mutation(
        description="Sets the event's title. Omitting `title` resets it to the first report's headline."
    )
    async def rename_event(self, info: Info, id: strawberry.ID, title: str | None = None) -> Event:
        return await _edit_event(info, info.context.services.events.rename_event, id, title)


async def _embed_search_query(info: Info, search: str) -> SearchQuery:
    info.context.add_cost(MODEL_CALL_COST)
    services = info.context.services
    text = validate_record(SearchRequest, {"search": search}).search
    vectors = await services.run_on_search_thread(lambda: services.models.query_embedder.embed_texts([text]))
    return SearchQuery(text, vectors[0])


async def _count_undated(arguments: ListArguments) -> int:
    return await to_thread(arguments.info.context.services.documents.count_undated, arguments.selection)


async def _edit_event(info: Info, edit: Callable[..., str], *arguments: Any) -> Event:
    """Run `edit`, and load the event whose id it returns."""
    event_id = await info.context.run_write(edit, *arguments)
    if not (event := (await Event.load_by_ids(info, [event_id]))[0]):
        raise NotFoundError("The event was deleted just after it was changed.")
    return event
