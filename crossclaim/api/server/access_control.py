"""Authentication, authorization and rate limiting for the API."""

import hmac
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from cachetools import LRUCache
from graphql import GraphQLError
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from strawberry.extensions import SchemaExtension
from strawberry.types.graphql import OperationType

from crossclaim.domain.errors import ForbiddenError
from crossclaim.domain.inputs import MAX_REQUEST_BYTES

READ_ONLY_SCOPE_KEY = "crossclaim.read_only"
STATUS_BY_CODE = {"BAD_INPUT": 400, "FORBIDDEN": 403, "UNAVAILABLE": 503}
READ_ONLY_MESSAGE = "This API key is read-only."
_HEALTH_PATHS = ("/healthz", "/readyz")
_AUTHENTICATED_PATHS = ("/graphql", "/metrics", "/backup", "/restore")
_BURST_SECONDS = 5
"""The capacity of a token bucket, in seconds at `requests_per_second`."""


@dataclass(frozen=True)
class AccessPolicy:
    key_by_port: Mapping[int, str]
    """The read-write API key of each port."""
    internal_port: int
    """The port that commands on this machine use. It has no rate limit."""
    read_keys: Sequence[str]
    requests_per_second: int


class AccessControlMiddleware:
    """ASGI middleware that requires an API key for the data routes on every port, and limits request rate and size.

    A browser never attaches the key automatically, so another website cannot use the API.
    """

    def __init__(self, app: ASGIApp, policy: AccessPolicy) -> None:
        self._app, self._policy = app, policy
        self._token_buckets = LRUCache[object, tuple[float, float]](10_000)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        needs_check = scope["type"] == "http" and scope["path"] not in _HEALTH_PATHS
        error_response = self._check_request(scope) if needs_check else None
        await (error_response or self._app)(scope, receive, send)

    def _check_request(self, scope: Scope) -> JSONResponse | None:
        """Return an error response if the request is rejected, else None. Record in `scope` whether it is read-only."""
        headers, policy, port = Headers(scope=scope), self._policy, scope["server"][1]
        scheme, _, token = headers.get("authorization", "").partition(" ")
        request_key = token.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
        write_key = policy.key_by_port[port]
        valid_keys = (write_key, *policy.read_keys)
        matched_key = next((key for key in valid_keys if hmac.compare_digest(request_key, key.encode())), None)
        client_host = scope.get("client") and scope["client"][0]
        if port != policy.internal_port and not self._consume_token((matched_key, client_host)):
            message = f"More than {policy.requests_per_second} requests a second. Try again shortly."
            return create_error_response(429, "RATE_LIMITED", message, {"retry-after": "1"})
        if scope["path"] == "/graphql" and int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            message = f"The request is larger than the limit of {MAX_REQUEST_BYTES >> 20} MiB."
            return create_error_response(413, "BAD_INPUT", message)
        scope[READ_ONLY_SCOPE_KEY] = matched_key != write_key
        if not matched_key and scope["path"] in _AUTHENTICATED_PATHS:
            message = (
                "Send the server's key as `Authorization: Bearer KEY`. On its machine, `crossclaim key` prints it."
            )
            challenge_headers = {"www-authenticate": 'Bearer realm="crossclaim"'}
            return create_error_response(401, "UNAUTHENTICATED", message, challenge_headers)
        return None

    def _consume_token(self, client: object) -> bool:
        """Take a token from the bucket of `client`, a key and an IP address. Return False if there is none."""
        rate, now = self._policy.requests_per_second, time.monotonic()
        token_count, last_refill_time = self._token_buckets.get(client, (_BURST_SECONDS * rate, now))
        token_count = min(token_count + (now - last_refill_time) * rate, _BURST_SECONDS * rate)
        self._token_buckets[client] = (token_count - (token_count >= 1), now)
        return token_count >= 1


class ReadOnlyExtension(SchemaExtension):
    """Rejects every operation except a query if the request's API key is read-only."""

    def on_execute(self) -> Iterator[None]:
        execution_context = self.execution_context
        if execution_context.context.is_read_only and execution_context.operation_type is not OperationType.QUERY:
            raise GraphQLError(READ_ONLY_MESSAGE, extensions={"code": ForbiddenError.code})
        yield


def create_error_response(
    status: int, code: str, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    return JSONResponse({"errors": [{"message": message, "extensions": {"code": code}}]}, status, headers)
