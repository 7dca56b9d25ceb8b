import csv
import io
import re

import networkx
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.events.query_results import Count, Quote, Series, Statement
from crossclaim.ingest.export.csv_writer import to_csv
from crossclaim.ingest.export.graphml import to_graphml


@given(st.text('=+-@;,\t\r\n" a1'))
def test_csv_prevents_formula_injection_for_any_delimiter(text):
    csv_text = to_csv([Quote("d", 0, 1, text)])
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(csv_text[1:], newline=""), delimiter=delimiter) for cell in row]
        assert not any(re.match(r"\s*[=+\-@]", cell) for cell in cells)
    assert next(csv.DictReader(io.StringIO(csv_text[1:], newline="")))["text"].replace("'", "") == text


def test_series_has_one_row_per_value_and_negative_numbers_are_not_escaped():
    counts = (Count(value, None, Statement(Quote("d", 0, 2, "It"), "police", None, None)) for value in (-3, 4))
    rows = list(csv.DictReader(to_csv([Series("degrees", tuple(counts))])[1:].splitlines()))
    assert [(row["name"], row["counts.value"], row["counts.statement.speaker"]) for row in rows] == [
        ("degrees", "-3", "police"),
        ("degrees", "4", "police"),
    ]


def test_graphml_escapes_markup_and_replaces_invalid_xml_characters():
    nodes = [{"id": "a<#0-1", "text": "</data>\x0c&", "start": 0}, {"id": "b", "text": "جسر"}]
    graph = networkx.parse_graphml(to_graphml(nodes, [{"source": "b", "target": "a<#0-1", "relation": None}]))
    assert dict(graph.nodes(data=True)) == {"a<#0-1": {"text": "</data>\ufffd&", "start": 0}, "b": {"text": "جسر"}}
    assert list(graph.edges(data=True)) == [("b", "a<#0-1", {})]


def test_graphml_keys_have_unique_ids():
    content = to_graphml([{"id": "a", "kind": "EDU"}], [{"source": "a", "target": "a", "kind": "RST"}])
    key_ids = re.findall(r'<key id="(\w+)"', content)
    assert len(key_ids) == len(set(key_ids)) == 2
