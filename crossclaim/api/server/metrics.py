"""Prometheus metrics."""

import time
from dataclasses import asdict

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crossclaim.domain.store_status import Status

_GAUGE_DESCRIPTIONS = {
    "documents": "Stored reports",
    "events": "Stored events",
    "queued": "Queued job items",
    "failed": "Failed job items",
    "uncompared": "Reports queued for comparison within their event",
    "outdated": "Reports analyzed by a different model version",
    "feeds": "Watched feeds",
    "workers": "Workers with a heartbeat in the last 15 seconds",
    "paused": "1 if ingest is paused, otherwise 0",
}


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._gauges = {
            name: Gauge(f"crossclaim_{name}", description, registry=registry)
            for name, description in _GAUGE_DESCRIPTIONS.items()
        }
        self._latency_histogram = Histogram(
            "crossclaim_request_seconds", "GraphQL requests", ["status"], registry=registry
        )

    def render_text(self, status: Status) -> bytes:
        """Set the gauges from `status`, and return all metrics in the Prometheus text format."""
        values = asdict(status) | {"paused": bool(status.paused)}
        for name, gauge in self._gauges.items():
            gauge.set(values[name])
        return generate_latest(self._registry)

    def create_timing_middleware(self, app: ASGIApp) -> ASGIApp:
        """Wrap `app` to record the time until each `/graphql` response starts, by HTTP status."""

        async def handle_request(scope: Scope, receive: Receive, send: Send) -> None:
            start_time = time.monotonic()

            async def record_and_send(message: Message) -> None:
                if message["type"] == "http.response.start" and scope["path"] == "/graphql":
                    self._latency_histogram.labels(message["status"]).observe(time.monotonic() - start_time)
                await send(message)

            await app(scope, receive, record_and_send)

        return handle_request
