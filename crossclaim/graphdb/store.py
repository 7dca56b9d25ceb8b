"""Connect to Neo4j, and run the other modules' queries in transactions."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate

from neo4j import READ_ACCESS, WRITE_ACCESS, GraphDatabase, ManagedTransaction, Session
from neo4j.exceptions import AuthError, ClientError, DatabaseError, DriverError, TransientError

from crossclaim.domain.errors import StoreMemoryError, UnavailableError
from crossclaim.graphdb.schema import migrate_schema
from crossclaim.runtime.disk import require_free_space
from crossclaim.runtime.home import HomePaths
from crossclaim.runtime.settings import Settings

Transaction = ManagedTransaction | Session

RESTORING_MESSAGE = "A restore has not finished. Wait for it, or run `crossclaim restore` again."
_STARTUP_TIMEOUT_SECONDS = 90


class GraphStore:
    """Runs callbacks that take a transaction. A callback is retried after a deadlock or a lost connection."""

    def __init__(self, settings: Settings) -> None:
        password = settings.neo4j_password
        self._database = settings.neo4j_database
        home_paths = HomePaths(settings.home)
        self._local_home_paths = home_paths if (home_paths.neo4j_directory / "password").exists() else None
        try:
            self._driver = GraphDatabase.driver(
                settings.neo4j_uri or "",
                auth=(settings.neo4j_user, password.get_secret_value()) if password else None,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
                max_transaction_retry_time=60,
            )
        except (DriverError, ValueError) as error:
            raise UnavailableError(f"CROSSCLAIM_NEO4J_URI is not usable: {error}") from None

    @classmethod
    def open_database(cls, settings: Settings) -> GraphStore:
        """Wait until the server is reachable, migrate the schema, and return the store."""
        store, deadline = cls(settings), time.monotonic() + _STARTUP_TIMEOUT_SECONDS
        while not store.is_reachable():
            if time.monotonic() > deadline:
                raise UnavailableError(f"Neo4j is unreachable at {(settings.neo4j_uri or '').rpartition('@')[2]}.")
            time.sleep(0.2)
        store.run_migrations()
        return store

    def run_migrations(self) -> None:
        migrate_schema(self._driver, self._database)

    def close(self) -> None:
        self._driver.close()

    def is_reachable(self) -> bool:
        """Return whether the server responds to a query. Raise UnavailableError if it rejects the connection."""
        try:
            with self._driver.session(database=self._database, disable_auto_commit_retries=True) as session:
                session.run("RETURN 1").consume()
        except AuthError:
            raise UnavailableError("Neo4j refused CROSSCLAIM_NEO4J_USER and CROSSCLAIM_NEO4J_PASSWORD.") from None
        except DriverError, TransientError, ValueError:
            return False
        except ClientError as error:
            raise UnavailableError(f"Neo4j refused the connection: {error.message}") from None
        return True

    def execute_read[**Arguments, Result](
        self,
        callback: Callable[Concatenate[Transaction, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run `callback` in auto-commit mode, with one round trip per query.

        An explicit transaction costs two more round trips, and would also see concurrent commits. Only the driver's
        managed transactions wait for a server to recover, so a failed callback is retried in one.
        """
        with suppress(DriverError, TransientError, DatabaseError), self._open_session(READ_ACCESS) as session:
            return callback(session, *args, **kwargs)
        return self._execute_transaction(lambda tx: callback(tx, *args, **kwargs), is_write=False)

    def execute_write[**Arguments, Result](
        self,
        callback: Callable[Concatenate[Transaction, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run `callback` in a transaction under the store lock, so that it sees all earlier writes."""
        return self._execute_with_lock("Store", lambda tx: callback(tx, *args, **kwargs))

    def execute_unlocked_write[**Arguments, Result](
        self,
        callback: Callable[Concatenate[Transaction, Arguments], Result],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> Result:
        """Run `callback` without the store lock: for heartbeats, which must not block on writers, and restores."""
        return self._execute_transaction(lambda tx: callback(tx, *args, **kwargs), is_write=True)

    def execute_dictionary_write[Result](self, callback: Callable[[Transaction], Result]) -> Result:
        """Run `callback` under the dictionary lock, which is separate so that ingestion never blocks on it."""
        return self._execute_with_lock("Dictionary", callback)

    def _execute_with_lock[Result](self, lock_label: str, callback: Callable[[Transaction], Result]) -> Result:
        def lock_and_run(tx: Transaction) -> Result:
            query = f"""MATCH (node:{lock_label} {{id: 'crossclaim'}}) SET node.lock = true REMOVE node.lock
                        RETURN node.restoring"""
            if any(tx.run(query).value()):
                raise UnavailableError(RESTORING_MESSAGE)
            return callback(tx)

        return self._execute_transaction(lock_and_run, is_write=True)

    def _open_session(self, access_mode: str) -> Session:
        if self._local_home_paths:
            # Neo4j is stopped when the disk is full, and the driver would retry for a minute.
            require_free_space(self._local_home_paths)
        bookmark_manager = self._driver.execute_query_bookmark_manager
        return self._driver.session(
            database=self._database, bookmark_manager=bookmark_manager, default_access_mode=access_mode
        )

    def _execute_transaction[Result](self, callback: Callable[[Transaction], Result], *, is_write: bool) -> Result:
        def run_attempt(tx: Transaction) -> Result:
            try:
                return callback(tx)
            except TransientError as error:
                _raise_if_out_of_memory(error)  # The driver would retry this error.
                raise

        try:
            with self._open_session(WRITE_ACCESS) as session:
                return session.execute_write(run_attempt) if is_write else session.execute_read(run_attempt)
        except (DriverError, TransientError) as error:
            _raise_if_out_of_memory(error)
            raise UnavailableError("Neo4j is unavailable. Try again shortly.") from error
        except DatabaseError as error:
            if "Transaction" not in (error.code or "") and "space" not in (error.message or ""):
                raise
            raise UnavailableError(
                "Neo4j could not write, perhaps because its disk is full. Nothing was lost."
            ) from error


def _raise_if_out_of_memory(error: Exception) -> None:
    if isinstance(error, TransientError) and "Memory" in error.code:
        raise StoreMemoryError("Neo4j ran out of memory. Increase CROSSCLAIM_NEO4J_MEMORY_MB.") from error
