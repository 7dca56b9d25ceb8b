"""The context of one GraphQL request: its data loaders and its cost limit."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import strawberry
from strawberry.dataloader import DataLoader

from crossclaim.api.server.services import Services
from crossclaim.domain.errors import BadInputError
from crossclaim.usecases.checking.text_analysis import Steps

if TYPE_CHECKING:
    from crossclaim.models.definitions.justifier import Justifier


MAX_REQUEST_COST = 250_000
"""The cost limit of one request. One returned item costs about 1."""
MODEL_CALL_COST = MAX_REQUEST_COST // 20
"""The cost of one check or search, which limits a request to fewer than 20 of them."""


class Context:
    """Per-request state. Its data loaders batch the ids at each level of a query, to avoid N+1 database queries."""

    def __init__(
        self, services: Services, is_disconnected: Callable[[], Awaitable[bool]], *, is_read_only: bool
    ) -> None:
        self.services, self.is_read_only, self._is_disconnected = services, is_read_only, is_disconnected
        documents, events = services.documents, services.events
        self.job_loader = _create_mapping_loader(services.jobs.get_jobs)
        self.version_loader = _create_mapping_loader(documents.get_versions)
        self.document_loader = _create_mapping_loader(documents.get_documents)
        self.graph_loader = _create_mapping_loader(documents.load_graphs)
        self.kinship_loader = _create_mapping_loader(documents.get_kinships)
        self.subgraph_loader = _create_list_loader(documents.get_subgraphs)
        self.neighborhood_loader = _create_list_loader(documents.get_neighborhoods)
        self.event_loader = _create_mapping_loader(events.get_events)
        self.former_id_loader = _create_mapping_loader(events.get_former_ids)
        self.follow_up_loader = _create_mapping_loader(events.get_follow_up_ids)
        self.pending_count_loader = _create_mapping_loader(events.count_pending_comparisons)
        self.member_loader = _create_list_loader(events.get_members)
        self.synset_loader = _create_mapping_loader(
            services.dictionary.get_synsets, wait_until_ready=services.dictionary_loader.wait_until_loaded
        )
        self.snapshot_loader = _create_list_loader(lambda _: [documents.get_snapshot()])
        self.usability_check = _create_list_loader(lambda _: [services.administration.require_usable_store()])  # type: ignore[func-returns-value]
        self.justifier_loader: DataLoader[tuple[()], Justifier] = DataLoader(
            lambda _: services.run_on_model_thread(lambda: [services.checker.dictionary.get_justifier()])
        )
        self.notes: list[str] = []
        """Messages for the response's `extensions.notes`, such as the reason that a list is empty."""
        self._total_cost = 0

    def add_cost(self, cost: int) -> None:
        """Add `cost` to the request's total, and raise `BadInputError` if that exceeds `MAX_REQUEST_COST`.

        The sizes of nested lists multiply, so a depth limit alone does not bound a query.
        """
        self._total_cost += cost
        if self._total_cost > MAX_REQUEST_COST:
            raise BadInputError(f"The request asks for more than {MAX_REQUEST_COST:,} items. Use smaller pages.")

    async def run_steps[Value](self, steps: Steps[Value]) -> Value:
        return await self.services.scheduler.run_steps(steps, self._is_disconnected)

    async def run_write[**Arguments, Value](
        self, use_case: Callable[Arguments, Value], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Value:
        """Run `use_case` on a write thread, and clear the loaders' caches of stale values."""
        result = await self.services.run_on_write_thread(partial(use_case, *args, **kwargs))
        for loader in vars(self).values():
            if isinstance(loader, DataLoader):
                loader.clear_all()
        return result


def _create_list_loader[Value](load_batch: Callable[[Sequence[Any]], list[Value]]) -> DataLoader[Any, Value]:
    """Return a data loader for a `load_batch` that returns one value per key, in key order."""
    return DataLoader(lambda keys: asyncio.to_thread(load_batch, keys))


def _create_mapping_loader[Value](
    load_batch: Callable[[Sequence[str]], Mapping[str, Value]],
    wait_until_ready: Callable[[], Awaitable[None]] | None = None,
) -> DataLoader[str, Value | None]:
    """Return a data loader for a `load_batch` that returns values by id. A missing id loads as None."""

    async def load_values(ids: list[str]) -> list[Value | None]:
        if wait_until_ready:
            await wait_until_ready()
        value_by_id = await asyncio.to_thread(load_batch, ids)
        return [value_by_id.get(id) for id in ids]

    return DataLoader(load_values)


Info = strawberry.Info[Context, None]
