"""Configure the Celery app. A message has no payload: it only notifies a worker to poll the queue in Neo4j."""

import logging
import os

from celery import Celery
from kombu.transport.sqlalchemy import Transport as SQLTransport

from crossclaim.runtime.settings import Settings

log = logging.getLogger(__name__)

INGEST_TASK_NAME = "crossclaim.ingest"
_BROKER_TIMEOUT_SECONDS = 2


def create_celery_app(settings: Settings) -> Celery:
    # Variables such as CELERY_BROKER_URL would override the arguments, and they belong to another application.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    # The SQLite transport forwards every transport option to SQLAlchemy, so `polling_interval` cannot be one.
    SQLTransport.polling_interval = 0.1
    url = settings.broker_url.get_secret_value() if settings.broker_url else ""
    socket_options = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), _BROKER_TIMEOUT_SECONDS)
    app = Celery("crossclaim", broker=url or None)
    app.conf.update(
        task_default_queue="crossclaim",
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_connection_max_retries=None,
        broker_connection_timeout=_BROKER_TIMEOUT_SECONDS,
        broker_transport_options=socket_options if url.startswith(("redis", "sentinel")) else {},
    )
    return app


def notify_worker(app: Celery) -> bool:
    """Send a message, and return whether it was sent. A lost one only adds latency, since workers also poll."""
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            app.send_task(INGEST_TASK_NAME, connection=connection)
    except Exception as error:
        log.warning("Could not notify a worker: %s", type(error).__name__)
        return False
    return True


def delete_delivered_messages(app: Celery) -> None:
    """Delete delivered messages from the SQL transport, which only hides them and scans them in each poll."""
    with app.connection_for_write() as connection:
        if isinstance(connection.transport, SQLTransport):
            channel = connection.default_channel
            with channel.session as session:
                session.query(channel.message_cls).filter_by(visible=False).delete()
                session.commit()
