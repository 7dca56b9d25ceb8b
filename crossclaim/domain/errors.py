"""Exceptions with user-facing messages, which state what happened and what to do next."""


class CrossclaimError(Exception):
    """Base class of every error that Crossclaim raises deliberately. GraphQL clients receive `code`."""

    code = "INTERNAL"


class BadInputError(CrossclaimError):
    """The input is malformed or exceeds a documented limit."""

    code = "BAD_INPUT"


class NotFoundError(CrossclaimError):
    """The store has no object with the requested id."""

    code = "NOT_FOUND"


class UnavailableError(CrossclaimError):
    """A required service or resource is missing or does not respond."""

    code = "UNAVAILABLE"


class ForbiddenError(CrossclaimError):
    """The API key does not permit the operation."""

    code = "FORBIDDEN"


class ShutdownError(UnavailableError):
    """The server aborted a request because it is shutting down. The request can be retried on the next server."""

    MESSAGE = "The server is shutting down. Send the request again."

    def __init__(self) -> None:
        super().__init__(self.MESSAGE)


class StoreMemoryError(UnavailableError):
    """A transaction exceeds Neo4j's memory limit. Unlike an outage, this recurs for the same input."""
