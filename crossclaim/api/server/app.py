"""Assemble the Starlette application: routes, middleware and exception handlers."""

from asyncio import to_thread

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from crossclaim.api.graphql.endpoint import GraphQLEndpoint
from crossclaim.api.server import backup_routes, static_routes
from crossclaim.api.server.access_control import (
    STATUS_BY_CODE,
    AccessControlMiddleware,
    AccessPolicy,
    create_error_response,
)
from crossclaim.api.server.metrics import Metrics
from crossclaim.api.server.services import Services
from crossclaim.domain.errors import CrossclaimError
from crossclaim.domain.inputs import MAX_REQUEST_BYTES


def create_app(services: Services, access: AccessPolicy) -> Starlette:
    metrics = Metrics()

    async def check_liveness(_: Request) -> Response:
        return PlainTextResponse("ok")

    async def check_readiness(request: Request) -> Response:
        """Require Neo4j, and also the models except on the internal port, whose commands may not use them."""
        await services.require_store()
        if request.scope["server"][1] != access.internal_port:
            services.require_models()
        return PlainTextResponse("ok")

    async def export_metrics(_: Request) -> Response:
        status = await to_thread(services.administration.get_status)
        return Response(metrics.render_text(status), media_type="text/plain; version=0.0.4")

    routes = [
        Route("/graphql", GraphQLEndpoint(services), methods=["POST"], max_body_size=MAX_REQUEST_BYTES),
        Route("/healthz", check_liveness),
        Route("/readyz", check_readiness),
        Route("/metrics", export_metrics),
        *backup_routes.create_routes(services),
        *static_routes.create_routes(),
    ]
    allowed_origins = services.models.settings.allowed_origins
    middleware = [
        Middleware(
            CORSMiddleware, allowed_origins, allow_methods=["POST"], allow_headers=["authorization", "content-type"]
        ),
        Middleware(metrics.create_timing_middleware),
        Middleware(AccessControlMiddleware, access),
    ]
    handlers = dict.fromkeys((CrossclaimError, HTTPException, Exception), _handle_exception)
    return Starlette(routes=routes, middleware=middleware, exception_handlers=handlers)


def _handle_exception(_: Request, error: Exception) -> Response:
    if isinstance(error, CrossclaimError):
        return create_error_response(STATUS_BY_CODE.get(error.code, 500), error.code, str(error))
    if isinstance(error, HTTPException):
        code = "NOT_FOUND" if error.status_code == 404 else "BAD_INPUT"
        return create_error_response(error.status_code, code, error.detail)
    return create_error_response(500, CrossclaimError.code, "Unexpected error. The server's log has the details.")
