import gzip
import io

import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crossclaim.ingest.files import Note
from crossclaim.ingest.formats.articles import read_markdown
from crossclaim.ingest.http_fetcher import HttpFetcher
from crossclaim.ingest.records import ReadOptions
from crossclaim.ingest.sources import read_stream
from tests.support.http_site import ARTICLE_PARAGRAPHS, build_html_page, build_rss_feed
from tests.support.input_files import read_entries, read_records, read_texts

ARTICLE_TEXT = "\n".join(["Bridge falls in Halden", *ARTICLE_PARAGRAPHS])


def build_pdf(text):
    stream = f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET"
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>endobj\n"
        f"4 0 obj<</Length {len(stream)}>>stream\n{stream}\nendstream\nendobj\ntrailer<</Root 1 0 R>>"
    )


def test_article_is_extracted_from_html_without_boilerplate(tmp_path):
    head = """<link rel="canonical" href="https://post.example/bridge">
              <meta property="og:site_name" content="Harbour Post">
              <meta property="article:published_time" content="2021-05-03T18:30:00+02:00">"""
    assert read_records(tmp_path / "a.html", build_html_page(head=head)) == [
        {
            "text": ARTICLE_TEXT,
            "title": "Bridge falls in Halden",
            "url": "https://post.example/bridge",
            "source": "Harbour Post",
            "published": "2021-05-03T18:30:00+02:00",
        }
    ]


@pytest.mark.parametrize(
    ("charset", "sentence"),
    [
        ("GB2312", "港口大桥星期一上午倒塌，没有人员伤亡。"),
        ("Shift_JIS", "港の橋が月曜日の朝に崩落した。"),
        ("windows-1251", "Мост в порту рухнул в понедельник."),
    ],
)
def test_html_is_decoded_with_declared_charset(tmp_path, charset, sentence):
    html_with_charset = build_html_page(
        "1", [sentence * 9], f'<meta http-equiv="Content-Type" content="text/html; charset={charset}">'
    )
    assert sentence * 9 in read_texts(tmp_path / "a.html", html_with_charset.encode(charset))[0]
    html_without_charset = build_html_page("1", [sentence * 9]).encode(charset)
    assert "--encoding" in read_texts(tmp_path / "a.html", html_without_charset)[0]
    assert sentence * 9 in read_texts(tmp_path / "a.html", html_without_charset, encoding=charset)[0]


def test_markdown_syntax_is_stripped_and_front_matter_is_parsed(tmp_path):
    content = (
        "---\ndate: 2021-05-03\n---\n# It fell\n\nThe **bridge** is\n[down](https://post.example).\n\n- One\n- Two\n"
    )
    expected = {"text": "It fell\nThe bridge is down.\nOne\nTwo", "title": "It fell", "published": "2021-05-03"}
    assert read_records(tmp_path / "a.md", content) == [expected]


def test_pdf_text_is_extracted_or_failure_is_reported(tmp_path):
    assert read_texts(tmp_path / "a.pdf", build_pdf("The bridge fell.")) == ["The bridge fell."]
    assert "OCR" in read_texts(tmp_path / "a.pdf", build_pdf(""))[0]
    assert "not a PDF" in read_texts(tmp_path / "a.pdf", "hello")[0]


@pytest.mark.parametrize("is_compressed", [False, True])
def test_warc_yields_html_pages_with_urls_and_fetch_times(tmp_path, is_compressed):
    writer = WARCWriter(buffer := io.BytesIO(), gzip=is_compressed)
    for url_path, status, content_type in (
        ("logo", "200 OK", "image/png"),
        ("gone", "404 Gone", "text/html"),
        ("bridge", "200 OK", "text/html"),
    ):
        http_headers, warc_headers = (
            StatusAndHeaders(status, [("Content-Type", content_type)], "HTTP/1.1"),
            {"WARC-Date": "2021-05-04T08:00:00Z"},
        )
        body = io.BytesIO(build_html_page().encode())
        writer.write_record(
            writer.create_warc_record(
                f"https://post.example/{url_path}",
                "response",
                body,
                http_headers=http_headers,
                warc_headers_dict=warc_headers,
            )
        )
    path = tmp_path / ("a.warc" + ".gz" * is_compressed)
    (record,) = read_records(path, buffer.getvalue())
    assert (record["text"], record["url"], record["fetched"]) == (
        ARTICLE_TEXT,
        "https://post.example/bridge",
        "2021-05-04T08:00:00+00:00",
    )
    assert any(cause in read_records(path, buffer.getvalue()[:-200])[-1] for cause in ("truncated", "cannot be read"))


def test_atom_feed_with_full_content_is_read_without_fetching(tmp_path):
    xml = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Post</title><entry><title>It fell</title><id>urn:1</id>
        <link href="https://post.example/1"/><published>2021-05-03T18:30:00+02:00</published>
        <content type="html">&lt;p&gt;Fish &amp;amp; chips&lt;/p&gt;&lt;p&gt;Two&lt;/p&gt;</content></entry></feed>"""
    (record,) = read_records(tmp_path / "a.atom", xml)
    assert (record["text"], record["published"]) == ("It fell\nFish & chips\nTwo", "2021-05-03T18:30:00+02:00")
    assert "not a whole" in read_texts(tmp_path / "a.atom", xml[:-20])[0]


def test_feed_link_to_private_address_is_not_fetched(tmp_path, site):
    site.routes["/bridge"] = build_html_page()
    record, note = read_records(tmp_path / "a.rss", build_rss_feed(("It fell", f"{site.url}/bridge", "A summary.")))
    assert (record["text"], record["teaser"], site.requests) == ("It fell\nA summary.", True, [])
    assert "a private address" in note


def test_directory_yields_supported_files_and_reports_skipped_ones(tmp_path):
    for relative_path in ("b.txt", "sub/a.md", ".git/c.txt", "page_files/ad.html", "photo.jpg"):
        (tmp_path / relative_path).parent.mkdir(exist_ok=True)
        (tmp_path / relative_path).write_text(relative_path)
    assert [entry.where if isinstance(entry, Note) else entry.record.text for entry in read_entries(tmp_path)] == [
        "b.txt",
        str(tmp_path / "photo.jpg"),
        "sub/a.md",
    ]


@pytest.mark.parametrize(
    "content",
    [b"It fell.", b'{"text": "It fell."}\n', b'[\n{"text":\n"It fell."}]', gzip.compress(b"It fell.", mtime=0)],
    ids=len,
)
def test_stream_format_is_detected_from_content(content):
    (entry,) = read_stream(io.BytesIO(content), "standard input", ReadOptions(), HttpFetcher())
    assert (entry.record.text, entry.where[:14]) == ("It fell.", "standard input")


def test_front_matter_allows_trailing_spaces_and_control_characters_become_spaces():
    record = read_markdown("--- \ndate: 2024-03-14 \n--- \nIt\x0cfell.\n")
    assert (record["date"], record["text"]) == ("2024-03-14", "It fell.")
