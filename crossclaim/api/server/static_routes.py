"""Serve the static files of the analyst's page and GraphiQL, with a policy that blocks resources from other hosts."""

from pathlib import Path

from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_STATIC_DIRECTORY = Path(__file__).parents[1] / "static"
_RESPONSE_HEADERS = {
    # Cytoscape and GraphiQL inject inline styles, which need 'unsafe-inline'.
    "content-security-policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "font-src data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


class _PageFiles(StaticFiles):
    def get_path(self, scope: Scope) -> str:
        return {"/": "index.html", "/graphiql": "graphiql.html"}.get(scope["path"]) or super().get_path(scope)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_RESPONSE_HEADERS)
        return response


def create_routes() -> list[Route | Mount]:
    files = _PageFiles(directory=_STATIC_DIRECTORY)
    return [Route("/", files), Route("/graphiql", files), Mount("/static", files)]
