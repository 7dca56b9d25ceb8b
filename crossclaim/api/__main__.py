"""Entry point of the API process, which serves on sockets inherited from the supervisor."""

import json
import os
import socket
from functools import partial
from typing import Any

import uvicorn

from crossclaim.api.server.access_control import AccessPolicy
from crossclaim.api.server.app import create_app
from crossclaim.api.server.services import Services
from crossclaim.graphdb.store import GraphStore
from crossclaim.models.loader import Models
from crossclaim.runtime.home import HomePaths
from crossclaim.runtime.periodic import start_periodic_task
from crossclaim.runtime.processes import listen_address
from crossclaim.runtime.processes.child_processes import run_child_process
from crossclaim.runtime.processes.listen_address import ListenAddress
from crossclaim.runtime.settings import load_settings
from crossclaim.workers.broker import create_celery_app, notify_worker


def main() -> None:
    settings = load_settings()
    address_by_socket = {
        socket.socket(fileno=int(fd)): ListenAddress(**address_fields)
        for fd, address_fields in json.loads(os.environ[listen_address.LISTENERS_VARIABLE]).items()
    }
    services = Services(
        GraphStore.open_database(settings),
        Models(settings),
        partial(notify_worker, create_celery_app(settings)),
        HomePaths(settings.home),
    )
    services.dictionary_loader.resume_loading()
    start_periodic_task(services.deletion_watcher.poll_deletions)
    if len(address_by_socket) > 1:
        # Only `serve` adds a second socket. Other commands may not use the models, so they skip the warm-up.
        services.start_warm_up()
    key_by_port = {listener.getsockname()[1]: address.key for listener, address in address_by_socket.items()}
    read_keys = [key for address in address_by_socket.values() for key in address.read_keys.split(",") if key]
    internal_port = next(iter(key_by_port))
    app = create_app(services, AccessPolicy(key_by_port, internal_port, read_keys, settings.requests_per_second))
    server_options: dict[str, Any] = {
        "log_config": None,
        "access_log": False,
        "server_header": False,
        "proxy_headers": False,
    }
    config = uvicorn.Config(app, ws="none", lifespan="off", timeout_graceful_shutdown=10, **server_options)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            """Stop running checks after their current sentence, so that each gets a response before the timeout."""
            services.scheduler.is_stopping = True
            await super().shutdown(sockets)

    Server(config).run(list(address_by_socket))


if __name__ == "__main__":
    run_child_process(main)
