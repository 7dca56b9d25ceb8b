"""Serve the GraphQL schema over HTTP."""

import re

from cross_web import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from strawberry.asgi import GraphQL
from strawberry.http import GraphQLHTTPResponse
from strawberry.types import ExecutionResult

from crossclaim.api.graphql.context import Context
from crossclaim.api.graphql.schema import schema
from crossclaim.api.server.access_control import READ_ONLY_SCOPE_KEY, STATUS_BY_CODE, create_error_response
from crossclaim.api.server.services import Services
from crossclaim.domain.errors import BadInputError

_GRAPHQL_MEDIA_TYPE = "application/graphql-response+json"


class GraphQLEndpoint(GraphQL[Context, None]):
    """The ASGI app for `/graphql`. Strawberry's GraphiQL is disabled, because it loads scripts from another host."""

    def __init__(self, services: Services) -> None:
        super().__init__(schema, graphql_ide=None, allow_queries_via_get=False)
        self._services = services

    async def get_context(self, request: Request, response: Response) -> Context:  # type: ignore[override]
        return Context(self._services, request.is_disconnected, is_read_only=request.scope[READ_ONLY_SCOPE_KEY])

    async def process_result(self, request: Request, result: ExecutionResult) -> GraphQLHTTPResponse:
        """Omit `data` and set an error status if the request failed before execution.

        This applies only if the client prefers `_GRAPHQL_MEDIA_TYPE`. The status is 400 unless `STATUS_BY_CODE` has
        another for the error's code.
        """
        body = await super().process_result(request, result)
        is_request_error = result.data is None and not any(error.path for error in result.errors or ())
        if is_request_error and _prefers_graphql_response(request):
            del body["data"]
            request.state.status = STATUS_BY_CODE.get(body["errors"][0]["extensions"]["code"], 400)  # type: ignore[index]
        return body

    async def run(self, request: Request) -> Response:  # type: ignore[override]
        """Handle `request`, and add an error code to the errors that Strawberry raises before it has a query."""
        try:
            response = await super().run(request)
        except HTTPException as error:
            response = create_error_response(error.status_code, BadInputError.code, error.reason)
        except RecursionError, ValueError:
            message = "The request body is nested too deeply, or is not JSON in UTF-8."
            response = create_error_response(400, BadInputError.code, message)
        if _prefers_graphql_response(request):
            response.headers["content-type"] = f"{_GRAPHQL_MEDIA_TYPE}; charset=utf-8"
            response.status_code = getattr(request.state, "status", response.status_code)
        return response


def _prefers_graphql_response(request: Request) -> bool:
    """Return whether `Accept` ranks `_GRAPHQL_MEDIA_TYPE` above JSON. With equal q-values, the first listed wins."""
    quality_by_type = {}
    for entry in request.headers.get("accept", "").lower().split(","):
        quality_match = re.search(r";\s*q=([01](?:\.\d*)?)", entry)
        if (media_type := entry.partition(";")[0].strip()) in (_GRAPHQL_MEDIA_TYPE, "application/json"):
            quality_by_type[media_type] = float(quality_match[1]) if quality_match else 1
    if not quality_by_type.get(_GRAPHQL_MEDIA_TYPE):
        return False
    return max(quality_by_type, key=quality_by_type.__getitem__) == _GRAPHQL_MEDIA_TYPE
