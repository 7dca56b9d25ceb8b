"""Decide whether an input record may replace a stored document, and merge their fields."""

from collections.abc import Collection, Mapping

from crossclaim.domain.documents import Document, hash_text
from crossclaim.domain.errors import BadInputError
from crossclaim.domain.identity import are_different_sources, is_revision, is_same_url
from crossclaim.domain.inputs import DocumentInput
from crossclaim.domain.text.dates import is_after


def select_fallback_id(record: DocumentInput, stored_documents: Mapping[str, Document]) -> str:
    """Return the id for a record with neither an id nor a page URL, given the documents at its `fallback_ids`.

    That is the id of the same text from the same source, or else an unused id.
    """
    for document_id in record.fallback_ids:
        document = stored_documents.get(document_id)
        # A hash id matches even if the stored text has been edited since, because editing keeps the id.
        is_same_text = document and (document_id != record.url or document.text == record.text)
        if document and is_same_text and not are_different_sources(record.source, document.source):
            return document_id
    return next(
        (document_id for document_id in record.fallback_ids if document_id not in stored_documents),
        record.fallback_ids[-1],
    )


def describe_mismatch(stored_document: Document, record: DocumentInput) -> str | None:
    """Return why `record` is not a version of `stored_document`, or None if it is one."""
    if is_same_url(record.url, stored_document.url):
        return None
    if record.text != stored_document.text and not is_revision(record.text, stored_document.text):
        return "a different text"
    return "a report from another source" if are_different_sources(record.source, stored_document.source) else None


def describe_staleness(stored_document: Document, record: DocumentInput, earlier_hashes: Collection[str]) -> str | None:
    """Return why the text of `record` is older than that of `stored_document`, or None if it is not."""
    if record.fetched:
        return "was fetched later" if is_after(stored_document.fetched, record.fetched) else None
    is_dated = stored_document.published and not stored_document.published_inferred and record.published
    if is_dated and is_after(stored_document.published or "", record.published or ""):
        return f"is dated later ({stored_document.published})"
    return "has replaced this one" if hash_text(record.text) in earlier_hashes else None


def merge_revision(
    stored_document: Document, record: DocumentInput, *, replace: bool, has_new_tree: bool = False
) -> DocumentInput | None:
    """Return the record to store, or None if `record` changes nothing. Raise `BadInputError` if it is rejected.

    Fields that `record` omits keep their stored values, unless `replace` substitutes a different document.
    """
    is_same_text = stored_document.text == record.text
    if record.teaser:
        if is_same_text:
            return None
        raise BadInputError(
            f"only a summary is available, and it does not replace the stored text of {stored_document.id!r}"
        )
    if mismatch := describe_mismatch(stored_document, record):
        if not replace:
            raise BadInputError(
                f"the id {stored_document.id!r} belongs to {mismatch}; use another id, or ask to replace it (--replace)"
            )
        if not is_same_text:
            return record
    field_names = ("url", "event", "title", "source", "published", *(("language",) if is_same_text else ()))
    stored_fields = dict(vars(stored_document))
    if stored_document.published_inferred and not record.published:
        stored_fields["published"] = None
    merged_fields = {name: getattr(record, name) or stored_fields[name] for name in field_names}
    if is_same_url(record.url, stored_document.url):
        merged_fields["url"] = stored_document.url
    if is_same_text and not has_new_tree and all(value == stored_fields[name] for name, value in merged_fields.items()):
        return None
    return record.model_copy(update=merged_fields)
