"""Tests that no output format emits terminal control characters or bidirectional overrides."""

import json
import re
from dataclasses import dataclass
from xml.etree.ElementTree import fromstring

import pytest

from crossclaim.cli.display import print_wrapped
from crossclaim.cli.output import print_json
from crossclaim.ingest.export.csv_writer import to_csv
from crossclaim.ingest.export.graphml import to_graphml
from crossclaim.ingest.formats.rs3 import write_rs3

TEXT = "a\x9b2Jb \u202eredrum\u2066 c\x7f"
UNSAFE_PATTERN = re.compile("[\x1b\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


@dataclass
class Row:
    text: str


def test_json_escapes_control_characters_losslessly(capsys):
    print_json(Row(f"\x1b{TEXT}"))
    output = capsys.readouterr().out
    assert (UNSAFE_PATTERN.search(output), json.loads(output)) == (None, {"text": f"\x1b{TEXT}"})


@pytest.mark.parametrize(
    "write_xml", [lambda: to_graphml([{"id": "n", "text": TEXT}], []), lambda: write_rs3(TEXT, [(0, len(TEXT))], [])]
)
def test_xml_escapes_control_characters_losslessly(write_xml):
    assert not UNSAFE_PATTERN.search(write_xml())
    assert TEXT in fromstring(write_xml()).itertext()


def test_csv_and_plain_text_replace_control_characters(capsys):
    print_wrapped(f"\x1b{TEXT}")
    assert capsys.readouterr().out == "a 2Jb redrum c\n"
    assert to_csv([Row(f"\x1b{TEXT}")]).splitlines()[1] == '" a 2Jb  redrum  c "'
