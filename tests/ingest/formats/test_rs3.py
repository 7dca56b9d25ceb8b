import pytest
from hypothesis import given

from crossclaim.domain.inputs import DocumentInput, validate_record
from crossclaim.ingest.formats.rs3 import read_rs3, write_rs3
from tests.support.input_files import read_entries
from tests.support.trees import generate_graphs

RS3_XML = """<rst><header><relations><rel name="list" type="multinuc"/><rel name="evidence" type="rst"/>
<rel name="organization-heading" type="rst"/></relations></header><body>
<segment id="1" parent="6" relname="organization-heading">Café &amp; bar</segment>
<segment id="2" parent="6" relname="list">It is cheap,</segment>
<segment id="3" parent="6" relname="list">
    it is near
</segment>
<segment id="4" parent="6" relname="list">and it is good.</segment>
<segment id="5" parent="6" relname="evidence">It is always full.</segment>
<group id="6" type="multinuc" parent="7" relname="span"/><group id="7" type="span"/>
</body></rst>"""


def read_rs3_entry(tmp_path, content):
    (path := tmp_path / "tree.rs3").write_bytes(content if isinstance(content, bytes) else content.encode())
    (entry,) = read_entries(path)
    return entry


@pytest.mark.parametrize(
    "content",
    [
        RS3_XML,
        "\ufeff" + RS3_XML.replace("\n", "\r\n"),
        RS3_XML.encode("utf-16"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>' + RS3_XML).encode("latin-1"),
    ],
    ids=["plain", "windows", "utf-16", "declared"],
)
def test_tree_is_binarized_and_relations_are_mapped(tmp_path, content):
    record = read_rs3_entry(tmp_path, content).record
    assert record.text == "Café & bar It is cheap, it is near and it is good. It is always full."
    assert record.rst.spans == (
        (0, 1, 5, "SN", "organization"),
        (1, 4, 5, "NS", "explanation"),
        (1, 2, 4, "NN", "conjunction"),
        (2, 3, 4, "NN", "conjunction"),
    )


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (RS3_XML[:200], "is not XML"),
        (RS3_XML.encode("latin-1"), "--encoding"),
        ("<html/>", "no segment"),
        ('<!DOCTYPE rst [<!ENTITY a "b">]>' + RS3_XML, "entities"),
        (RS3_XML.replace('relname="evidence"', 'relname="whim"'), "relation 'whim'"),
        (RS3_XML.replace('id="5"', 'id="4"'), "two nodes with the id '4'"),
        (RS3_XML.replace('<group id="7"', '<group parent="6" id="7"'), "form a cycle"),
        (RS3_XML.replace('id="1" parent="6"', 'id="1" parent="4"'), "not adjacent"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_invalid_file_is_rejected_with_cause(tmp_path, content, expected_message):
    assert expected_message in read_rs3_entry(tmp_path, content).cause


@given(generate_graphs())
def test_any_tree_round_trips_through_rs3(graph):
    record = validate_record(DocumentInput, read_rs3(write_rs3(graph.text, graph.edus, graph.tree)))
    assert (record.text, tuple(record.rst.edus), record.rst.spans) == (graph.text, graph.edus, graph.tree)


def test_tree_deeper_than_recursion_limit_is_parsed():
    segments = "".join(
        f'<segment id="{index}" parent="{index - 1 or ""}" relname="result">a</segment>' for index in range(1, 5000)
    )
    assert len(read_rs3(f"<rst><body>{segments}</body></rst>")["rst"]["nodes"]) == 4998
