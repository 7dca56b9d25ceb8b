import gzip

import pytest

from crossclaim.ingest.files import MAX_LINE_LENGTH
from tests.support.input_files import read_entries, read_texts

JSON_LINES = '{"id": 1, "text": "Grüße\u2028aus Köln"}\n{"id": 2, "text": "船到了"}\n'


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("a.jsonl", JSON_LINES.encode()),
        ("a.jsonl", JSON_LINES.encode("utf-8-sig")),
        ("a.jsonl", JSON_LINES.replace("\n", "\r\n\r\n").encode()),
        ("a.ndjson", JSON_LINES.replace("\n", "\r").rstrip().encode()),
        ("A.JSONL.GZ", gzip.compress(JSON_LINES.encode(), mtime=0)),
    ],
    ids=["clean", "bom", "crlf", "cr", "gzip"],
)
def test_json_lines_parsing_handles_bom_line_endings_and_gzip(tmp_path, filename, content):
    assert read_texts(tmp_path / filename, content) == ["Grüße\u2028aus Köln", "船到了"]


def test_text_file_bom_and_crlf_are_normalized(tmp_path):
    assert read_texts(tmp_path / "a.txt", "Köln\r\nam Rhein\r\n".encode("utf-8-sig")) == ["Köln\nam Rhein"]


def test_invalid_lines_are_reported_and_valid_lines_are_read(tmp_path):
    path = tmp_path / "a.jsonl"
    first_text, syntax_error, missing_text_error, decode_error, nesting_error, last_text = read_texts(
        path, b'{"text": "one"}\n{oops\n\n{"id": 3}\n{"text": "K\xf6ln"}\n' + b"[" * 100_000 + b'\n{"text": "two"}'
    )
    assert (first_text, last_text) == ("one", "two")
    assert syntax_error.startswith(f"{path}:2: is not one JSON object")
    assert missing_text_error.startswith(f"{path}:4: text is missing")
    assert decode_error == f"{path}:5: is not utf-8 text; name its encoding with --encoding"
    assert nesting_error.startswith(f"{path}:6: nests too deeply")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_non_utf8_file_requires_encoding_option(tmp_path, encoding):
    content = "Köln".encode(encoding)
    assert "--encoding" in read_texts(tmp_path / "a.txt", content)[0]
    assert read_texts(tmp_path / "a.txt", content, encoding=encoding) == ["Köln"]


def test_truncated_gzip_file_is_reported(tmp_path):
    assert "cannot be read" in read_texts(tmp_path / "a.jsonl.gz", gzip.compress(JSON_LINES.encode() * 99)[:-9])[-1]


@pytest.mark.parametrize("filename", ["a.jsonl.gz", "a.txt.gz"])
def test_file_exceeding_decompressed_size_limit_is_rejected(tmp_path, filename):
    (message,) = read_texts(tmp_path / filename, gzip.compress(b"a" * (MAX_LINE_LENGTH + 9)))
    assert "characters" in message


def test_unsupported_file_type_is_rejected(tmp_path):
    assert "They are: jsonl, json, csv" in read_texts(tmp_path / "a.docx", b"PK")[0]


def test_missing_file_is_reported_with_path(tmp_path):
    (failure,) = read_entries(tmp_path / "none.txt")
    assert str(failure) == f"{tmp_path / 'none.txt'}: cannot be read: No such file or directory"
