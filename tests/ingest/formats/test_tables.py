import io
import json
import zipfile
from datetime import datetime

import pytest
from openpyxl import Workbook

from crossclaim.ingest.files import MAX_FILE_SIZE
from tests.support.input_files import read_records, read_texts

CELL_TEXT = '"It fell," she said;\nnobody was hurt.'
EXPECTED_RECORDS = [
    {"id": "1", "text": CELL_TEXT, "published": "2024-03-04"},
    {"id": "2", "text": "船到了", "published": "2024-03-25"},
]
QUOTED_CELL_TEXT = '"""It fell,"" she said;\nnobody was hurt."'


@pytest.mark.parametrize(
    "content",
    [
        f"id,text,published\n1,{QUOTED_CELL_TEXT},2024-03-04\n2,船到了,2024-03-25",
        f"\ufeffID;Body;Date\n1;{QUOTED_CELL_TEXT};04.03.2024\n;;\n\n2;船到了;25.03.2024\n".replace("\n", "\r\n"),
        f"Content\nExported today\n\nArticle ID\tFull Text\tPublished At\n"
        f"1\t{QUOTED_CELL_TEXT}\t04/03/2024\n2\t船到了\t25/03/2024\n",
        f"sep=|\nid|text|date|url\n1|{QUOTED_CELL_TEXT}|3/4/2024|NULL\nid|text|date|url\n2|船到了|3/25/2024|\n",
    ],
    ids=["clean", "from a spreadsheet", "titled, day first", "month first"],
)
def test_csv_is_parsed_identically_in_every_dialect(tmp_path, content):
    assert read_records(tmp_path / "a.csv", content) == EXPECTED_RECORDS


def test_xlsx_is_parsed_identically_to_csv(tmp_path):
    workbook, buffer = Workbook(), io.BytesIO()
    workbook.active.append(["Notes on the export"])
    sheet = workbook.create_sheet()
    for row in (
        ["News"],
        [],
        [None, "Id", "Text", "Date"],
        [None, 1.0, CELL_TEXT, datetime(2024, 3, 4)],
        [],
        [None, 2, "船到了", "25 March 2024"],
    ):
        sheet.append(row)
    workbook.save(buffer)
    assert read_records(tmp_path / "a.xlsx", buffer.getvalue()) == EXPECTED_RECORDS


def test_ambiguous_date_is_rejected_unless_date_order_is_set(tmp_path):
    content = "text,date\nIt fell.,03/04/2024\nIt rose.,2024-04-05\n"
    error_message, _ = read_records(path := tmp_path / "a.csv", content)
    assert error_message.startswith(f"{path}:2: published '03/04/2024' could be day/month or month/day")
    assert read_records(path, content, date_order="mdy")[0]["published"] == "2024-03-04"


def test_columns_option_maps_custom_headers(tmp_path):
    assert "--column text=NAME" in read_texts(tmp_path / "a.csv", "Nr,Meldung\n7,Es regnet.")[0]
    records = read_records(tmp_path / "a.csv", "Nr,Meldung\n7,Es regnet.", columns={"text": "meldung", "id": "Nr"})
    assert records == [{"id": "7", "text": "Es regnet."}]


def test_format_option_is_case_insensitive(tmp_path):
    records = read_records(tmp_path / "a.dat", "Nr,Meldung\n7,Es regnet.", kind="CSV", columns={"text": "Meldung"})
    assert records == [{"text": "Es regnet."}]


def test_tsv_preserves_literal_quotation_marks(tmp_path):
    assert read_texts(tmp_path / "a.tsv", 'id\ttext\n1\t"It fell," she said.\n') == ['"It fell," she said.']


def test_invalid_rows_are_reported_and_valid_rows_are_read(tmp_path):
    cell_count_error, decode_error, valid_text = read_texts(
        tmp_path / "a.csv", b"id,text\n1,It fell, they say\n2,K\xf6ln\n3,Fine"
    )
    assert (":2: has more cells" in cell_count_error, ":3: is not utf-8" in decode_error, valid_text) == (
        True,
        True,
        "Fine",
    )


def test_workbook_exceeding_decompressed_size_limit_is_rejected(tmp_path):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(MAX_FILE_SIZE + 1))
    assert "limit of 128 MiB" in read_texts(tmp_path / "a.xlsx", buffer.getvalue())[0]
    assert "cannot be read" in read_texts(tmp_path / "a.xlsx", b"id,text")[0]


JSON_RECORD = {
    "content": "It fell.",
    "publishedAt": "2024-03-04T18:30:00+01:00",
    "source": {"name": "Wire"},
    "lang": "English",
}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(payload, indent=1)
        for payload in (
            JSON_RECORD,
            [JSON_RECORD],
            {"status": "ok", "articles": [JSON_RECORD]},
            {"response": {"docs": [JSON_RECORD]}},
        )
    ],
    ids=["object", "array", "answer", "nested"],
)
def test_json_is_parsed_as_object_array_or_api_envelope(tmp_path, content):
    expected = {"text": "It fell.", "published": "2024-03-04T18:30:00+01:00", "source": "Wire", "language": "en"}
    assert read_records(tmp_path / "a.json", content) == [expected]


def test_globesumm_events_and_cdcl_pairs_group_documents_by_event(tmp_path):
    articles = [
        {"lang_abbr": language, "date": "20230517", "title": "T", "article": f"Text {language}"}
        for language in ("en", "de")
    ]
    json_objects = [
        {"date": "20230517", "description": "A flood", "news": articles},
        {"news1_origin": "One", "news2_origin": "Two"},
    ]
    records = read_records(tmp_path / "a.json", "\n".join(map(json.dumps, json_objects)))
    assert [record["text"] for record in records] == ["Text en", "Text de", "One", "Two"]
    assert (records[1]["language"], records[1]["published"]) == ("de", "2023-05-17")
    assert records[0]["event"] == records[1]["event"] != records[2]["event"] == records[3]["event"]
