"""The GraphQL schema. Resolvers only translate to and from the use cases."""

import strawberry
from strawberry.extensions import MaxAliasesLimiter, MaxTokensLimiter, QueryDepthLimiter

from crossclaim.api.definitions.resolvers import DictionaryMutation, DictionaryQuery
from crossclaim.api.events.aggregate_resolvers import OverviewQuery
from crossclaim.api.events.resolvers import EventMutation, EventQuery
from crossclaim.api.graphql.context import MODEL_CALL_COST, Info
from crossclaim.api.graphql.errors import ErrorCodeExtension, ServerErrorLoggingSchema
from crossclaim.api.graphql.list_arguments import Filter
from crossclaim.api.graphql.list_executor import FlatListExecutor
from crossclaim.api.graphql.query_cache import QueryCacheExtension
from crossclaim.api.jobs.resolvers import JobMutation, JobQuery
from crossclaim.api.server.access_control import ReadOnlyExtension
from crossclaim.api.store.resolvers import StoreMutation, StoreQuery
from crossclaim.api.verdicts.types import Verdict
from crossclaim.domain.inputs import CheckRequest, validate_record

_COST_PER_CLAIM_CHARACTER = 8


@strawberry.type
class Query(EventQuery, OverviewQuery, DictionaryQuery, JobQuery, StoreQuery):
    @strawberry.field(
        description="Checks a claim against the union of `eventIds`, `documentIds` and `texts`, or against the whole "
        "store if all are omitted. `asOf`, a date or timestamp, restricts stored reports to those "
        "published by then."
    )
    async def check(
        self,
        info: Info,
        claim: str,
        event_ids: list[strawberry.ID] | None = None,
        document_ids: list[strawberry.ID] | None = None,
        texts: list[str] | None = None,
        filter: Filter | None = None,
        as_of: str | None = None,
    ) -> Verdict:
        services = info.context.services
        arguments = {
            "claim": claim,
            "event_ids": event_ids,
            "document_ids": document_ids,
            "texts": texts,
            "as_of": as_of,
        }
        request = validate_record(CheckRequest, arguments | {"filter": vars(filter) if filter else {}})
        info.context.add_cost(MODEL_CALL_COST + _COST_PER_CLAIM_CHARACTER * len(claim))
        verdict = await info.context.run_steps(services.checker.check_claim_in_steps(request))
        return Verdict.from_domain(verdict, request.texts or [])


@strawberry.type
class Mutation(JobMutation, EventMutation, DictionaryMutation, StoreMutation):
    pass


schema = ServerErrorLoggingSchema(
    Query,
    Mutation,
    execution_context_class=FlatListExecutor,
    extensions=[
        ErrorCodeExtension,
        QueryCacheExtension,
        ReadOnlyExtension,
        lambda: MaxTokensLimiter(20_000),
        lambda: MaxAliasesLimiter(50),
        lambda: QueryDepthLimiter(12),
    ],
)
