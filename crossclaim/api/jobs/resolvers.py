"""GraphQL queries and mutations for adding and deleting documents, and for jobs and feeds."""

from asyncio import to_thread
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import strawberry

from crossclaim.api.documents.types import Document
from crossclaim.api.graphql.context import MODEL_CALL_COST, Info
from crossclaim.api.graphql.pagination import Connection, Page
from crossclaim.api.jobs.types import DocumentInput, Feed, FileInput, Job
from crossclaim.domain import inputs
from crossclaim.domain.errors import BadInputError, NotFoundError
from crossclaim.ingest.files import Note
from crossclaim.ingest.http_fetcher import HttpFetcher
from crossclaim.ingest.records import ReadOptions
from crossclaim.usecases.ingestion.enqueue import validate_records
from crossclaim.usecases.ingestion.uploads import ReadResult, read_submitted_urls, read_uploaded_files, to_job_items

_MAX_EMBEDDED_TEXT_LENGTH = 2000


@strawberry.type
class JobQuery:
    @strawberry.field
    async def job(self, info: Info, id: strawberry.ID) -> Job | None:
        return (await Job.load_by_ids(info, [id]))[0]

    @strawberry.field(description="Ingest jobs, newest first.")
    async def jobs(self, info: Info, first: int | None = None, after: str | None = None) -> Connection[Job]:
        page = Page.from_arguments(first, after)
        keys = await to_thread(info.context.services.jobs.list_job_keys, page.after_key, page.limit)
        job_ids = [key.partition(" ")[2] for key in keys[: page.size]]
        return page.build_connection(keys, await Job.load_by_ids(info, job_ids))

    @strawberry.field(
        description="The stored report that `document` appears to revise, or null. To update that report, ingest "
        "`document` with the report's id."
    )
    async def revised_document(self, info: Info, document: DocumentInput) -> Document | None:
        info.context.add_cost(MODEL_CALL_COST)
        services = info.context.services
        record = inputs.validate_record(inputs.DocumentInput, asdict(document))
        (vector,) = await services.run_on_search_thread(
            lambda: services.models.query_embedder.embed_texts([record.text[:_MAX_EMBEDDED_TEXT_LENGTH]])
        )
        document_id = await to_thread(services.jobs.find_revised_document_id, record, vector)
        return (await Document.load_by_ids(info, [document_id]))[0] if document_id else None

    @strawberry.field
    async def feeds(self, info: Info) -> list[Feed]:
        """Return the watched feeds. A read-only key gets each URL without its query string, which may hold a token."""
        watched_feeds = await to_thread(info.context.services.jobs.list_feeds)
        if info.context.is_read_only:
            watched_feeds = [replace(feed, url=feed.url.partition("?")[0]) for feed in watched_feeds]
        return [Feed(**vars(feed)) for feed in watched_feeds]


@strawberry.type
class JobMutation:
    @strawberry.mutation(description="Queues the documents as a job and returns immediately. Poll `job` for progress.")
    async def ingest(self, info: Info, documents: list[DocumentInput], replace: bool = False) -> Job:
        items = await to_thread(validate_records, [asdict(document) for document in documents])
        return await _enqueue_job(info, items, replace)

    @strawberry.mutation(
        description="Parses files in any format that `crossclaim ingest` supports, and queues their reports as a job."
    )
    async def ingest_files(
        self, info: Info, files: list[FileInput], encoding: str = "utf-8", date_order: str | None = None
    ) -> Job:
        uploaded_files = [(file.name, file.content) for file in files]
        read_options = ReadOptions(encoding, date_order=date_order)  # type: ignore[arg-type]
        return await _read_and_enqueue(info, lambda fetcher: read_uploaded_files(uploaded_files, read_options, fetcher))

    @strawberry.mutation(description="Fetches pages, feeds or files once, and queues their reports as a job.")
    async def ingest_urls(self, info: Info, urls: list[str]) -> Job:
        return await _read_and_enqueue(info, lambda fetcher: read_submitted_urls(urls, fetcher))

    @strawberry.mutation(description="Requeues the job's failed and cancelled items, except invalid records.")
    async def retry_job(self, info: Info, id: strawberry.ID) -> Job:
        await info.context.run_write(info.context.services.jobs.retry_job, id)
        return await _load_job(info, id)

    @strawberry.mutation(description="Cancels the job's queued items. Reports that are already stored are kept.")
    async def cancel_job(self, info: Info, id: strawberry.ID) -> Job:
        await info.context.run_write(info.context.services.jobs.cancel_job, id)
        return await _load_job(info, id)

    @strawberry.mutation(description="Deletes the documents, and returns the number that existed.")
    async def delete_documents(self, info: Info, ids: list[strawberry.ID]) -> int:
        deleted_count = await info.context.run_write(info.context.services.jobs.delete_documents, ids)
        await to_thread(info.context.services.deletion_watcher.poll_deletions)
        return deleted_count

    @strawberry.mutation(
        description="Subscribes to an RSS or Atom feed. Workers poll it now, and then at an interval of `minutes`."
    )
    async def watch_feed(self, info: Info, url: str, minutes: float = 15) -> bool:
        subscription = inputs.validate_record(inputs.FeedSubscription, {"url": url, "minutes": minutes})
        await info.context.run_write(info.context.services.jobs.watch_feed, subscription)
        return True

    @strawberry.mutation(description="Stops polling the feed. Its stored reports are kept.")
    async def unwatch_feed(self, info: Info, url: str) -> bool:
        await info.context.run_write(info.context.services.jobs.unwatch_feed, url)
        return True


async def _read_and_enqueue(info: Info, read_entries: Callable[[HttpFetcher], list[ReadResult]]) -> Job:
    """Call `read_entries` on an upload thread, add its notes to the response, and enqueue the rest as a job."""
    info.context.add_cost(MODEL_CALL_COST)
    services = info.context.services
    entries = await services.run_on_upload_thread(
        lambda: read_entries(HttpFetcher(services.models.settings.allowed_networks))
    )
    info.context.notes += [str(entry) for entry in entries if isinstance(entry, Note)]
    return await _enqueue_job(info, to_job_items(entries), replace=False)


async def _enqueue_job(info: Info, items: Sequence[inputs.DocumentInput | BadInputError], replace: bool) -> Job:
    services = info.context.services
    services.administration.require_disk_space()
    job_id = await info.context.run_write(services.jobs.submit_job, items, replace)
    return await _load_job(info, job_id)


async def _load_job(info: Info, job_id: str) -> Job:
    if not (job := (await Job.load_by_ids(info, [job_id]))[0]):
        raise NotFoundError(f"No job has the id {job_id!r}.")
    return job
