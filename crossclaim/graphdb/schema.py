"""Define the store's schema and run its migrations. docs/architecture.md has a diagram of the graph."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from neo4j import Driver, Session
from neo4j.exceptions import Forbidden

from crossclaim.domain.errors import UnavailableError
from crossclaim.domain.identity import get_url_key
from crossclaim.graphdb.redaction import redact_identifiers
from crossclaim.runtime.downloads.pretrained import ENCODER

MIN_NEO4J_VERSION = (2026, 10)
FIRST_RELEASED_VERSION = 4
_BATCH_SIZE = 1000
_UNIQUE_LABELS = (
    "Store Document Event Job Item Dictionary Synset Lemma Glossary Wordnet FormerEvent Feed Deleted Worker"
)

MigrationStep = str | Callable[[Session], None]


def _build_index_statements(*properties: str) -> list[str]:
    """Return the statement that creates an index for each `Label.property`."""
    return [
        f"CREATE INDEX {label.lower()}_{name} IF NOT EXISTS FOR (node:{label}) ON (node.{name})"
        for label, name in (qualified_name.split(".") for qualified_name in properties)
    ]


def _add_url_keys(session: Session) -> None:
    read_query = "MATCH (d:Document) WHERE d.id > $after RETURN d.id ORDER BY d.id LIMIT $limit"
    write_query = "UNWIND $rows AS row MATCH (d:Document {id: row[0]}) SET d.url_key = row[1]"
    after_id = ""
    while ids := session.run(read_query, after=after_id, limit=_BATCH_SIZE).value():
        session.run(write_query, rows=[[document_id, get_url_key(document_id)] for document_id in ids]).consume()
        after_id = ids[-1]


def _redact_deleted_urls(session: Session) -> None:
    query = """MATCH (change:Change {kind: 'deleted'}) WHERE change.document CONTAINS '://'
                   AND NOT EXISTS { (:Document {id: change.document}) }
               RETURN DISTINCT change.document LIMIT $limit"""
    while urls := session.run(query, limit=_BATCH_SIZE).value():
        session.execute_write(redact_identifiers, urls)


MIGRATIONS: dict[int, tuple[MigrationStep, ...]] = {
    FIRST_RELEASED_VERSION: (
        *(
            f"CREATE CONSTRAINT {label.lower()}_id IF NOT EXISTS FOR (node:{label}) REQUIRE node.id IS UNIQUE"
            for label in _UNIQUE_LABELS.split()
        ),
        *_build_index_statements("Item.turn", "Item.holder", "Item.document", "Item.state", "Job.key"),
        *_build_index_statements("Document.compare_turn", "Version.document", "Change.number", "Restored.restored"),
        """CREATE VECTOR INDEX document_vector IF NOT EXISTS FOR (document:Document) ON document.vector
           OPTIONS {indexConfig: {`vector.dimensions`: 384, `vector.similarity_function`: 'cosine',
                                  `vector.quantization.type`: 'none'}}""",
        """CREATE FULLTEXT INDEX document_mentions IF NOT EXISTS FOR (document:Document) ON EACH [document.mentions]
           OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}""",
        "MERGE (dictionary:Dictionary {id: 'crossclaim'}) ON CREATE SET dictionary.revision = 0",
    ),
    5: (
        *_build_index_statements("Document.url_key", "Item.url_key", "Change.document", "Change.other"),
        "CALL db.awaitIndexes(3600)",
        _add_url_keys,
        _redact_deleted_urls,
    ),
}
"""The steps that migrate to each version from the previous one, or from an empty database. A released entry never
changes. Each step is idempotent, because an interrupted migration runs again.
"""
SCHEMA_VERSION = max(MIGRATIONS)

_SET_SCHEMA_VERSION = """
MERGE (store:Store {id: 'crossclaim'}) ON CREATE SET store += {encoder: $encoder, serial: 0, changes: 0}
SET store.version = $version
"""


def migrate_schema(driver: Driver, database: str) -> None:
    """Run the pending migrations. Raise UnavailableError if the server or schema version is unsupported."""
    require_server_version(driver.get_server_info().agent)
    version = _read_schema_version(driver, database)
    _enable_cypher_25(driver, database)
    if version == SCHEMA_VERSION:
        return
    with _hold_migration_lock(driver, database), driver.session(database=database) as session:
        for target_version in range(_read_schema_version(driver, database) + 1, SCHEMA_VERSION + 1):
            for step in MIGRATIONS.get(target_version, ()):
                if callable(step):
                    step(session)
                else:
                    session.run(step).consume()
            if target_version in MIGRATIONS:
                driver.execute_query(
                    _SET_SCHEMA_VERSION, encoder=ENCODER.name, version=target_version, database_=database
                )


def require_server_version(agent: str) -> None:
    """Raise UnavailableError if `agent`, such as `Neo4j/5.26.30`, is older than MIN_NEO4J_VERSION."""
    version = agent.partition("/")[2]
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < MIN_NEO4J_VERSION:
        raise UnavailableError(
            f"The server is Neo4j {version}, and this release needs {'.'.join(map(str, MIN_NEO4J_VERSION))} or later. "
            "Upgrade Neo4j. Nothing was changed."
        )


def describe_version_error(version: int) -> str | None:
    """Return why a store or backup with schema `version` cannot be opened, or None if it can."""
    if version > SCHEMA_VERSION:
        return f"has schema version {version}, and this release supports up to {SCHEMA_VERSION}. Upgrade Crossclaim."
    if version < FIRST_RELEASED_VERSION:
        return f"has schema version {version}, which was never released. Open it once with commit d9efef1."
    return None


def _read_schema_version(driver: Driver, database: str) -> int:
    """Return the schema version, or 0 for an empty database. Raise UnavailableError if it is unsupported."""
    query = "MATCH (store:Store {id: 'crossclaim'}) RETURN store.version"
    records = driver.execute_query(query, database_=database).records
    if records and (cause := describe_version_error(records[0][0])):
        raise UnavailableError(f"The store {cause} Nothing was changed.")
    return records[0][0] if records else 0


def _enable_cypher_25(driver: Driver, database: str) -> None:
    """Set the default language to Cypher 25. A database that an older Neo4j created stays on Cypher 5 otherwise."""
    with driver.session(database="system") as session:
        if "CYPHER 5" not in session.run("SHOW DATABASE $name YIELD defaultLanguage", name=database).value():
            return
        try:
            session.run("ALTER DATABASE $name SET DEFAULT LANGUAGE CYPHER 25", name=database).consume()
        except Forbidden:
            raise UnavailableError(
                f"Ask Neo4j's administrator to run `ALTER DATABASE {database} SET DEFAULT LANGUAGE CYPHER 25`."
            ) from None


@contextmanager
def _hold_migration_lock(driver: Driver, database: str) -> Iterator[None]:
    """Exclude other processes from migrating for the duration of the context.

    Two processes that create the same constraint concurrently can deadlock, and leave an index that never comes online.
    No unique node exists to lock before the first constraint. Each process therefore creates a Migration node and then
    locks all of them in a fixed order: of any two processes, the later sees the earlier's node.
    """
    driver.execute_query("CREATE (:Migration {started: datetime()})", database_=database)
    with driver.session(database=database) as session, session.begin_transaction() as tx:
        query = "MATCH (migration:Migration) WITH migration ORDER BY elementId(migration) SET migration.lock = true"
        tx.run(query).consume()
        yield
        tx.rollback()
