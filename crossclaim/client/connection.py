"""Send GraphQL over HTTP, to the home directory's local server or to the server at CROSSCLAIM_URL."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import httpx

from crossclaim.domain.errors import BadInputError, CrossclaimError, NotFoundError, ShutdownError, UnavailableError
from crossclaim.domain.inputs import MAX_REQUEST_BYTES
from crossclaim.runtime.keys import find_remote_credentials
from crossclaim.runtime.processes.supervisor_client import SupervisorClient, SupervisorEndpoint
from crossclaim.runtime.settings import Settings

log = logging.getLogger(__name__)

_ERROR_TYPE_BY_CODE = {
    **{error_type.code: error_type for error_type in CrossclaimError.__subclasses__()},
    "RATE_LIMITED": UnavailableError,
}
_MAX_ATTEMPT_COUNT = 3
_RATE_LIMIT_DELAYS_SECONDS = (0.2, 1, 2, 4, 0)


class Connection:
    def __init__(self, settings: Settings) -> None:
        is_remote = bool(settings.url)
        self._settings = settings
        self._endpoint: SupervisorEndpoint | None = None
        self._url, self._key = find_remote_credentials(settings) if is_remote else ("", None)
        if is_remote and settings.model_options:
            log.warning("%s has no effect on the server at %s.", min(settings.model_options), self._url)
        # The home directory's API key must not leave this machine through a proxy.
        may_use_proxy = is_remote and bool(settings.api_key or not self._key)
        self._http = httpx.Client(timeout=httpx.Timeout(900, connect=10), trust_env=may_use_proxy, verify=is_remote)
        self._supervisor_client = None if is_remote else SupervisorClient(settings)
        try:
            self._refresh_endpoint()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._http.close()
        if self._supervisor_client:
            self._supervisor_client.close()

    def execute_query(self, query: str, **variables: object) -> dict[str, Any]:
        """Return the response's `data`, or raise its first error. Retry after HTTP 429 or a local API restart."""
        request_json = json.dumps({"query": query, "variables": variables}, ensure_ascii=False)
        body = request_json.encode(errors="backslashreplace")
        if len(body) > MAX_REQUEST_BYTES:
            raise BadInputError(f"The request is larger than the limit of {MAX_REQUEST_BYTES >> 20} MiB.")
        for delay in _RATE_LIMIT_DELAYS_SECONDS:
            response = self._post_graphql(body)
            if response.status_code != httpx.codes.TOO_MANY_REQUESTS:
                break
            time.sleep(delay)
        try:
            return self._parse_response(response)["data"]
        except UnavailableError as error:
            if not (self._supervisor_client and str(error) == ShutdownError.MESSAGE):
                raise
        self._refresh_endpoint()  # The API restarts whenever `serve` starts or stops.
        return self._parse_response(self._post_graphql(body))["data"]

    def require_model_options(self) -> None:
        """Raise if the local server's model settings conflict with those that this process sets."""
        if self._endpoint:
            self._endpoint.require_matching_options(self._settings)

    def download_file(self, path: str, file: BinaryIO) -> None:
        with self._open_stream(path, None) as response:
            file.writelines(response.iter_raw())

    def upload_file(self, path: str, file: BinaryIO) -> None:
        with self._open_stream(path, iter(lambda: file.read(1 << 20), b"")):
            pass

    def iter_pages(self, query: str, **variables: object) -> Iterator[dict[str, Any]]:
        """Yield each page of the only connection in `query`, which must take `$after` and select `pageInfo`.

        Only an `event` field can lie between the root and the connection, so a null there means an unknown `$id`.
        """
        after = None
        while True:
            connection = self.execute_query(query, after=after, **variables)
            while "pageInfo" not in connection:
                (connection,) = connection.values()
                if connection is None:
                    raise NotFoundError(f"No event has the id {variables['id']!r}.")
            yield connection
            if not connection["pageInfo"]["hasNextPage"]:
                return
            after = connection["pageInfo"]["endCursor"]

    @property
    def _authorization_headers(self) -> dict[str, str]:
        return {"authorization": f"Bearer {self._key}"} if self._key else {}

    def _parse_response(self, response: httpx.Response) -> dict[str, Any]:
        """Return the JSON body of `response`, or raise its first GraphQL error as a `CrossclaimError`."""
        if "json" not in response.headers.get("content-type", ""):
            raise UnavailableError(f"{self._url} returned HTTP {response.status_code}: {response.text[:200]}")
        body = response.json()
        for error in body.get("errors") or ():
            raise _ERROR_TYPE_BY_CODE.get(error.get("extensions", {}).get("code"), CrossclaimError)(error["message"])
        return body

    @contextmanager
    def _open_stream(self, path: str, content: Iterator[bytes] | None) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(
                "POST", self._url + path, content=content, headers=self._authorization_headers, timeout=None
            ) as response:
                if not response.is_success:
                    response.read()
                    self._parse_response(response)
                yield response
        except httpx.TransportError as error:
            raise UnavailableError(f"The connection to {self._url} was lost: {error}") from None

    def _post_graphql(self, body: bytes) -> httpx.Response:
        """Send `body`, and retry after a connection error. Every operation is safe to send twice."""
        for _ in range(_MAX_ATTEMPT_COUNT):
            try:
                headers = {"content-type": "application/json", **self._authorization_headers}
                return self._http.post(f"{self._url}/graphql", content=body, headers=headers)
            except (httpx.TransportError, httpx.InvalidURL) as error:
                last_error = error
                self._refresh_endpoint()
        raise UnavailableError(f"Crossclaim is not responding at {self._url}: {last_error}")

    def _refresh_endpoint(self) -> None:
        """Get the local server's current URL and key from the supervisor. Do nothing for a remote server."""
        if self._supervisor_client:
            self._endpoint = self._supervisor_client.wait_for_endpoint()
            self._url, self._key = self._endpoint.url, self._endpoint.key
