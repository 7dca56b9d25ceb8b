"""Integration tests of document identity: which records map to the same document."""

import pytest

PORT_TEXT = "The port of Velmora closed on Monday."
TEXTS = [PORT_TEXT, "A storm tore the roof off the Talheim library.", "The mayor of Orsova resigned on Friday."]


def get_state_counts(result):
    return result.added, result.updated, result.unchanged, result.failed


def list_added_documents(store):
    return [document for document in store.documents() if not document.id.startswith("sample-")]


def test_id_collision_within_one_source_does_not_overwrite(store):
    store.ingest({"id": 1, "source": "Wire", "published": "2024-06-08", "text": TEXTS[0]})
    result = store.ingest({"id": 1, "source": "Wire", "published": "2024-06-15", "text": TEXTS[1]})
    assert (get_state_counts(result), store.document("1").text) == ((0, 0, 0, 1), TEXTS[0])
    assert "'1' belongs to a different text" in result.failures[0].cause


def test_same_text_from_three_sources_is_original_and_two_duplicates(store):
    sources = ["Herald", "Courier", "Gazette"]
    records = [
        {"text": PORT_TEXT, "source": source, "published": f"2024-08-0{day}"} for day, source in enumerate(sources, 1)
    ]
    assert get_state_counts(store.ingest(records)) == (3, 0, 0, 0)
    document_by_source = {document.source: document for document in list_added_documents(store)}
    assert [document_by_source[source].copy_of for source in sources] == [
        None,
        document_by_source["Herald"].id,
        document_by_source["Herald"].id,
    ]
    assert [item.document_id for item in next(iter(store.jobs)).items] == [
        document_by_source[source].id for source in sources
    ]
    store.delete([document_by_source["Herald"].id])
    assert get_state_counts(store.ingest(records[1:])) == (0, 0, 2, 0)


@pytest.mark.parametrize("url", ["Read online", "N/A", "https://post.example/"])
def test_placeholder_or_home_page_url_does_not_merge_records(store, url):
    records = [{"text": text, "url": url, "source": "Wire"} for text in TEXTS]
    assert get_state_counts(store.ingest(records)) == (3, 0, 0, 0)
    assert get_state_counts(store.ingest(records)) == (0, 0, 3, 0)


@pytest.mark.parametrize("titles", ["123", "111"])
def test_feed_entries_with_same_link_and_guid_are_separate_documents(store, tmp_path, titles):
    items = "".join(
        f"<item><title>Story {title}</title><guid>same</guid><link>https://post.example/live</link>"
        f"<description>{text}</description></item>"
        for title, text in zip(titles, TEXTS, strict=True)
    )
    (path := tmp_path / "feed.rss").write_text(
        f'<rss version="2.0"><channel><title>Post</title>{items}</channel></rss>'
    )
    assert get_state_counts(store.ingest(path)) == (3, 0, 0, 0)


def test_tracking_parameter_does_not_create_new_document(store):
    url = "https://post.example/port"
    store.ingest({"url": f"{url}?utm_source=mail", "text": PORT_TEXT})
    assert get_state_counts(store.ingest({"url": f"{url}?utm_source=x", "text": PORT_TEXT})) == (0, 0, 1, 0)
    assert get_state_counts(store.ingest({"url": url, "text": TEXTS[1]})) == (0, 1, 0, 0)
    assert [(document.id, document.text) for document in list_added_documents(store)] == [
        (f"{url}?utm_source=mail", TEXTS[1])
    ]


def test_earlier_dated_correction_fails_unless_replace_is_set(store):
    store.ingest({"id": "a", "source": "Wire", "published": "2024-06-08", "text": PORT_TEXT})
    correction = {"id": "a", "source": "Wire", "published": "2024-06-07", "text": PORT_TEXT.replace("Monday", "Sunday")}
    result = store.ingest(correction)
    assert get_state_counts(result) == (0, 0, 0, 1)
    assert "is dated later (2024-06-08); to apply this record, ask to replace it" in result.failures[0].cause
    assert (store.ingest(correction, replace=True).updated, store.document("a").text) == (1, correction["text"])
