import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from crossclaim.runtime.settings import load_settings
from crossclaim.workers.broker import create_celery_app, notify_worker
from tests.support.processes import wait_until

pytestmark = pytest.mark.integration


def test_unresponsive_redis_does_not_block_worker_notification():
    with ThreadPoolExecutor(1) as executor, socket.create_server(("127.0.0.1", 0)) as listener:
        app = create_celery_app(load_settings(broker_url=f"redis://127.0.0.1:{listener.getsockname()[1]}/0"))
        assert executor.submit(notify_worker, app).result(timeout=60) is False


def test_celery_environment_variables_do_not_override_broker_url(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "redis://127.0.0.1:1/0")
    assert create_celery_app(load_settings(broker_url="memory://")).conf.broker_write_url == "memory://"


def test_sqlite_broker_deletes_delivered_messages(server, store):
    store.ingest({"text": "This report woke a worker."})
    with closing(sqlite3.connect(server.home_paths.broker_file, timeout=30)) as connection:
        assert wait_until(lambda: connection.execute("SELECT count(*) FROM kombu_message").fetchall() == [(0,)], 60)
