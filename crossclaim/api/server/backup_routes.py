"""The routes `POST /backup` and `POST /restore`. A backup is too large for a GraphQL response."""

import tempfile
from asyncio import to_thread
from collections.abc import Iterator
from pathlib import Path

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from crossclaim.api.server.access_control import READ_ONLY_MESSAGE, READ_ONLY_SCOPE_KEY
from crossclaim.api.server.services import Services
from crossclaim.domain.errors import ForbiddenError, UnavailableError


def create_routes(services: Services) -> list[Route]:
    async def download_backup(request: Request) -> Response:
        _require_write_access(request)
        with tempfile.TemporaryDirectory(prefix="crossclaim-") as temporary_directory:
            path = Path(temporary_directory, "backup")
            try:
                await to_thread(services.create_backup, path)
            except OSError as error:
                raise UnavailableError(f"The server cannot write the backup: {error.strerror}.") from None
            byte_count, file = path.stat().st_size, path.open("rb")

        def iter_chunks() -> Iterator[bytes]:
            with file:
                yield from iter(lambda: file.read(1 << 20), b"")

        return StreamingResponse(
            iter_chunks(), headers={"content-length": str(byte_count)}, media_type="application/gzip"
        )

    async def restore_backup(request: Request) -> Response:
        _require_write_access(request)
        services.administration.require_disk_space()
        with tempfile.NamedTemporaryFile(prefix="crossclaim-", buffering=0) as file:
            try:
                async for chunk in request.stream():
                    file.write(chunk)
            except OSError as error:
                raise UnavailableError(f"The server cannot store the upload: {error.strerror}.") from None
            await services.run_on_model_thread(lambda: services.restore_backup(Path(file.name)))
        return PlainTextResponse("ok")

    return [Route("/backup", download_backup, methods=["POST"]), Route("/restore", restore_backup, methods=["POST"])]


def _require_write_access(request: Request) -> None:
    if request.scope.get(READ_ONLY_SCOPE_KEY):
        raise ForbiddenError(READ_ONLY_MESSAGE)
