from dataclasses import replace

import pytest

from crossclaim import BadInputError
from crossclaim.domain.documents import Document
from crossclaim.domain.inputs import DocumentInput
from crossclaim.domain.revisions import merge_revision

TEXT = "The flood closed 3 roads in Ravnby."
CORRECTED_TEXT = "The flood closed 9 roads in Ravnby."
STORED_DOCUMENT = Document("1", "flood", "en", "Title", TEXT, "2024-03-04", "Wire", "https://example.org/a", None, 1)


def create_record(**fields):
    return DocumentInput(id="1", **fields)


@pytest.mark.parametrize("fields", [{}, {"url": "http://example.org/a?utm_source=mail"}])
def test_same_text_with_less_metadata_is_unchanged(fields):
    assert merge_revision(STORED_DOCUMENT, create_record(text=TEXT, **fields), replace=False) is None


def test_new_metadata_is_merged_with_stored_metadata():
    record = merge_revision(STORED_DOCUMENT, create_record(text=TEXT, title="Better"), replace=False)
    assert (record.title, record.source, record.event) == ("Better", "Wire", "flood")


@pytest.mark.parametrize(
    "fields",
    [
        {"text": CORRECTED_TEXT},
        {"text": CORRECTED_TEXT, "source": "WIRE"},
        {"text": "New text.", "url": STORED_DOCUMENT.url},
    ],
)
def test_revision_or_text_from_same_url_replaces_stored_text(fields):
    assert merge_revision(STORED_DOCUMENT, create_record(**fields), replace=False).text == fields["text"]


@pytest.mark.parametrize("fields", [{}, {"source": "Other"}, {"source": "Wire"}])
def test_unrelated_text_with_same_id_is_rejected_for_any_source(fields):
    with pytest.raises(BadInputError, match="'1' belongs to a different text"):
        merge_revision(STORED_DOCUMENT, create_record(text="New text.", **fields), replace=False)


@pytest.mark.parametrize("text", [TEXT, CORRECTED_TEXT])
def test_different_source_cannot_overwrite_document(text):
    with pytest.raises(BadInputError, match="'1' belongs to a report from another source"):
        merge_revision(STORED_DOCUMENT, create_record(text=text, source="Other"), replace=False)


def test_replacement_inherits_no_metadata():
    assert merge_revision(STORED_DOCUMENT, create_record(text="New text."), replace=True) == create_record(
        text="New text."
    )


def test_inferred_date_is_not_inherited_by_new_text():
    document = replace(STORED_DOCUMENT, published_inferred=True)
    assert merge_revision(document, create_record(text=TEXT), replace=False) is None
    assert merge_revision(document, create_record(text=CORRECTED_TEXT, source="Wire"), replace=False).published is None
