from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from crossclaim.api.server.access_control import AccessControlMiddleware, AccessPolicy


def test_rate_limit_applies_per_key_and_to_invalid_keys(monkeypatch):
    monkeypatch.setattr("crossclaim.api.server.access_control.time", type("Clock", (), {"monotonic": lambda: 0}))
    client = TestClient(
        AccessControlMiddleware(
            PlainTextResponse("ok"), AccessPolicy({80: "write"}, 1, ["read"], requests_per_second=2)
        )
    )

    def collect_status_codes(key):
        return [client.post("/graphql", headers={"authorization": f"Bearer {key}"}).status_code for _ in range(11)]

    assert collect_status_codes("write") == collect_status_codes("read") == [200] * 10 + [429]
    assert collect_status_codes("guess") == [401] * 10 + [429]
