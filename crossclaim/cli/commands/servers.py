"""Commands that install and run the servers."""

import contextlib
import signal
import sys

import click

from crossclaim.runtime.keys import load_api_key
from crossclaim.runtime.logs import configure_json_logging
from crossclaim.runtime.processes import serve
from crossclaim.runtime.processes.supervisor_client import SupervisorClient
from crossclaim.runtime.settings import load_settings


@click.command("serve")
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="A non-loopback host requires CROSSCLAIM_API_KEY.")
def run_server(port: int, host: str) -> None:
    """Run the store, a worker and the API, until interrupted."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with contextlib.suppress(KeyboardInterrupt):
        serve.serve_api(load_settings(), host, port)


@click.command("key")
def print_key() -> None:
    """Print the API key that `serve` requires."""
    click.echo(load_api_key(load_settings()))


@click.command("worker")
def start_worker() -> None:
    """Run an additional worker, until interrupted."""
    from crossclaim.workers.worker import run_worker

    configure_json_logging()
    settings = load_settings()
    if settings.neo4j_uri and settings.broker_url:
        run_worker(settings)
        return
    with contextlib.closing(SupervisorClient(settings)) as supervisor_client:
        run_worker(load_settings(**supervisor_client.wait_for_endpoint().services))


@click.command("setup")
def install_dependencies() -> None:
    """Download Neo4j and the models now, rather than on first use."""
    from crossclaim.runtime.downloads.installation import install_dependencies

    install_dependencies(load_settings())
