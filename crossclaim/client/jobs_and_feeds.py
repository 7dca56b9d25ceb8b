"""The clients for a store's jobs and feeds, exposed as `Store.jobs` and `Store.feeds`."""

from collections.abc import Iterator

from crossclaim.client import responses
from crossclaim.client.connection import Connection
from crossclaim.domain.errors import NotFoundError
from crossclaim.domain.jobs import Job
from crossclaim.domain.store_status import Feed


class StoredJobs:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Job]:
        """Iterate over the jobs, newest first."""
        query = f"""query($after: String) {{
            jobs(first: 20, after: $after) {{ nodes {{ {responses.JOB_FIELDS} }} {responses.PAGE_INFO_FIELDS} }}
        }}"""
        return (responses.parse_job(node) for page in self._connection.iter_pages(query) for node in page["nodes"])

    def get(self, id: str) -> Job:
        return self._run_job_operation("query", "job", id)

    def retry(self, id: str) -> Job:
        return self._run_job_operation("mutation", "retryJob", id)

    def cancel(self, id: str) -> Job:
        return self._run_job_operation("mutation", "cancelJob", id)

    def _run_job_operation(self, operation_type: str, field_name: str, id: str) -> Job:
        query = f"{operation_type}($id: ID!) {{ {field_name}(id: $id) {{ {responses.JOB_FIELDS} }} }}"
        if not (node := self._connection.execute_query(query, id=id)[field_name]):
            raise NotFoundError(f"No job has the id {id!r}.")
        return responses.parse_job(node)


class StoredFeeds:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __iter__(self) -> Iterator[Feed]:
        nodes = self._connection.execute_query("{ feeds { url minutes checked error } }")["feeds"]
        return (Feed(**node) for node in nodes)

    def watch(self, url: str, minutes: float = 15) -> None:
        query = "mutation($url: String!, $minutes: Float!) { watchFeed(url: $url, minutes: $minutes) }"
        self._connection.execute_query(query, url=url, minutes=minutes)

    def unwatch(self, url: str) -> None:
        self._connection.execute_query("mutation($url: String!) { unwatchFeed(url: $url) }", url=url)
