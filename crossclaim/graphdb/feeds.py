"""Store watched feeds and their polling schedule."""

from dataclasses import asdict, dataclass

from crossclaim.domain.store_status import Feed
from crossclaim.graphdb.store import Transaction

_LEASE_MILLISECONDS = 60_000
_MATCH_DUE_FEEDS = "MATCH (feed:Feed) WHERE feed.due <= timestamp() AND NOT feed.id IN $excluded_urls"


@dataclass(frozen=True)
class FeedState:
    """The state that persists between polls of a feed. The field names are Neo4j properties."""

    seen: list[str]
    """The fingerprints of the feed's current entries that have been processed."""
    failures: int = 0
    """The number of consecutive failed polls."""
    etag: str | None = None
    modified: str | None = None
    """The `Last-Modified` header of the last response."""
    error: str | None = None


def upsert_feed(tx: Transaction, url: str, interval_minutes: float) -> None:
    """Create the feed or update its polling interval, and make it due now."""
    query = """MERGE (feed:Feed {id: $url}) ON CREATE SET feed.seen = [], feed.failures = 0
               SET feed.minutes = $minutes, feed.due = timestamp()"""
    tx.run(query, url=url, minutes=interval_minutes).consume()


def delete_feed(tx: Transaction, url: str) -> bool:
    """Delete the feed, and return whether it existed."""
    return bool(tx.run("MATCH (feed:Feed {id: $url}) DELETE feed RETURN 1", url=url).value())


def list_watched_feeds(tx: Transaction) -> list[Feed]:
    query = "MATCH (feed:Feed) RETURN feed.id, feed.minutes, feed.checked, feed.error ORDER BY feed.id"
    return [Feed(*row) for row in tx.run(query)]


def has_due_feeds(tx: Transaction, excluded_urls: list[str]) -> bool:
    return bool(tx.run(f"{_MATCH_DUE_FEEDS} RETURN 1 LIMIT 1", excluded_urls=excluded_urls).value())


def lease_due_feeds(tx: Transaction, excluded_urls: list[str], limit: int) -> list[tuple[str, float, FeedState]]:
    """Lease up to `limit` due feeds, and return the URL, polling interval in minutes and state of each.

    If the worker dies, a feed is due again when its lease expires.
    """
    query = f"""{_MATCH_DUE_FEEDS} WITH feed ORDER BY feed.due LIMIT $limit SET feed.due = timestamp() + $lease_duration
                RETURN feed.id, feed.minutes, feed {{.seen, .failures, .etag, .modified, .error}}"""
    rows = tx.run(query, excluded_urls=excluded_urls, limit=limit, lease_duration=_LEASE_MILLISECONDS)
    return [(url, interval_minutes, FeedState(**state)) for url, interval_minutes, state in rows]


def save_feed_state(tx: Transaction, url: str, state: FeedState, delay_seconds: float) -> bool:
    """Save `state` and schedule the next poll in `delay_seconds`. Return whether the feed still exists."""
    query = """MATCH (feed:Feed {id: $url})
               SET feed += $state, feed.due = timestamp() + $delay, feed.checked = toString(datetime()) RETURN 1"""
    return bool(tx.run(query, url=url, state=asdict(state), delay=int(1000 * delay_seconds)).value())
