"""Cache parsed and validated queries. Clients repeat a few queries with different variables."""

from collections.abc import Iterator

from graphql import DocumentNode
from strawberry.extensions import SchemaExtension

from crossclaim.domain.text.caches import TextCache

_MAX_CACHED_QUERY_LENGTH = 5_000
_CACHE_SIZE_CHARACTERS = 100_000

_query_cache = TextCache[DocumentNode](
    _CACHE_SIZE_CHARACTERS, lambda document: len(document.loc.source.body) if document.loc else 0
)


class QueryCacheExtension(SchemaExtension):
    """A cache bounded by total query length. Strawberry's are bounded by count, so large queries could fill memory."""

    def on_parse(self) -> Iterator[None]:
        self.execution_context.graphql_document = _query_cache.get_value(self.execution_context.query or "")
        self._is_cached = self.execution_context.graphql_document is not None
        yield

    def on_validate(self) -> Iterator[None]:
        context, query = self.execution_context, self.execution_context.query or ""
        if self._is_cached:
            context.pre_execution_errors = []
        yield
        if context.graphql_document and not context.pre_execution_errors and len(query) <= _MAX_CACHED_QUERY_LENGTH:
            _query_cache.put_value(query, context.graphql_document)
