"""Add a code to every GraphQL error. The message of an unexpected error is logged and hidden from the client."""

import logging
from collections.abc import Iterator

import strawberry
from graphql import GraphQLError
from strawberry.extensions import SchemaExtension
from strawberry.types import ExecutionContext

from crossclaim.domain.errors import BadInputError, CrossclaimError

log = logging.getLogger(__name__)

_MAX_MESSAGE_LENGTH = 500


class ErrorCodeExtension(SchemaExtension):
    def on_operation(self) -> Iterator[None]:
        yield
        result = self.execution_context.result
        for error in getattr(result, "errors", None) or self.execution_context.pre_execution_errors or ():
            if domain_error := _to_domain_error(error):
                error.message = str(domain_error)[:_MAX_MESSAGE_LENGTH]
                error.extensions = {"code": domain_error.code}
            else:
                error.message = "Unexpected error. The server's log has the details."
                error.extensions = {"code": CrossclaimError.code}

    def get_results(self) -> dict[str, object]:
        notes = self.execution_context.context.notes
        return {"notes": notes} if notes else {}


class ServerErrorLoggingSchema(strawberry.Schema):
    """A schema that logs only unexpected server errors, and no client errors."""

    def process_errors(self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None) -> None:
        for error in errors:
            if not _to_domain_error(error):
                log.error("Unexpected error at %s", error.path, exc_info=error.original_error)


def _to_domain_error(error: GraphQLError) -> CrossclaimError | None:
    """Return `error` as a `CrossclaimError`, or None if it is unexpected.

    An error without a `path` was raised outside any resolver, so it means that the query is invalid.
    """
    cause = error.original_error
    if isinstance(cause, CrossclaimError):
        return cause
    if isinstance(cause, UnicodeEncodeError):
        return BadInputError("An argument has a lone surrogate, which is not valid Unicode.")
    return None if error.path else BadInputError(error.message)
