"""Shared fixtures. Tests use real Neo4j, Celery and the bundled models, and most of them share one server."""

import os

import neo4j
import pytest
from hypothesis import settings

import crossclaim
from crossclaim.cli.commands.demo import SAMPLE_PATH
from crossclaim.models.loader import Models
from crossclaim.runtime.settings import load_settings
from tests.support.http_site import StubHttpServer
from tests.support.processes import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("CROSSCLAIM_") and name != "CROSSCLAIM_CACHE"]:
    del os.environ[name]

# Most test Neo4j servers exit within a minute, before the JVM's optimizing compiler amortizes its CPU time.
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1"


def pytest_itemcollected(item):
    """Mark every test that uses the shared server or models. A test that starts its own is marked explicitly."""
    if {"models", "server"} & set(item.fixturenames):
        item.add_marker(pytest.mark.integration)
    # One process runs every test that uses the shared server, so that it starts once. Another runs the other files.
    item.add_marker(pytest.mark.xdist_group("server" if "server" in item.fixturenames else item.path.stem))


@pytest.fixture(scope="session", autouse=True)
def _temporary_default_home(tmp_path_factory):
    """Point CROSSCLAIM_HOME at a temporary directory, so that no test opens the user's store."""
    os.environ["CROSSCLAIM_HOME"] = str(tmp_path_factory.mktemp("default-home"))


@pytest.fixture(scope="session")
def models():
    return Models(load_settings())


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A `crossclaim serve` process with the sample documents ingested."""
    with Server(
        tmp_path_factory.mktemp("a home with spaces"), fetch_networks="127.0.0.1", requests_per_second=5000
    ) as sample_server:
        with crossclaim.open(sample_server.home_paths.root) as store:
            assert store.ingest(SAMPLE_PATH).added == 12
        yield sample_server


@pytest.fixture
def store(server):
    """A client of the shared server. Teardown deletes all documents except the sample."""
    with crossclaim.open(server.home_paths.root) as client:
        yield client
        client.delete([document.id for document in client.documents() if not document.id.startswith("sample-")])


@pytest.fixture
def tx(server):
    """A Neo4j transaction that teardown rolls back, so the server's worker never sees its writes."""
    services = server.services
    with (
        neo4j.GraphDatabase.driver(services["neo4j_uri"], auth=("neo4j", services["neo4j_password"])) as driver,
        driver.session() as session,
    ):
        transaction = session.begin_transaction()
        yield transaction
        transaction.rollback()


@pytest.fixture
def site():
    with StubHttpServer() as http_server:
        yield http_server
