import pytest

from crossclaim import BadInputError
from crossclaim.ingest.files import Failure
from crossclaim.ingest.formats.glossaries import read_glossary
from crossclaim.ingest.formats.wordnets import parse_wordnet


def read_glossary_entries(path, content):
    """Write `content` to `path`, and return each entry's (term, definition), or the cause of a failure."""
    path.write_text(content, "utf-8", newline="")
    return [
        entry.cause if isinstance(entry, Failure) else (entry.record.term, entry.record.definition)
        for entry in read_glossary(path)
    ]


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("a.csv", 'term,definition\nquadbot,"a small, quiet drone"\n'),
        ("a.csv", "\ufeffOur words;;\r\n\r\nNote;Term ;DEFINITION\r\nx;quadbot;a small, quiet drone\r\n;;\r\n"),
        ("a.tsv", 'definition\tterm\n"a small,\nquiet drone"\t quadbot'),
        ("a.jsonl", '{"Term": "quadbot", "definition": "a small, quiet drone"}\n'),
    ],
)
def test_glossary_is_parsed_identically_in_every_format(tmp_path, filename, content):
    assert read_glossary_entries(tmp_path / filename, content) == [("quadbot", "a small, quiet drone")]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("quadbot,a drone", "has no header row"),
        ("term,definition\nquadbot,a small, quiet drone", "has more cells than the header"),
        ("term,definition\nquadbot,", "definition is missing"),
        ('term,definition\nquadbot,"a drone\nhexbot,another', "is not CSV"),
    ],
)
def test_malformed_glossary_is_rejected(tmp_path, content, expected_message):
    (message,) = read_glossary_entries(tmp_path / "a.csv", content)
    assert message.startswith(expected_message)


def test_wordnet_file_maps_words_to_synsets(models):
    content = "# Ours\tfra\t\tCC0\n02084071-n\tfra:lemma\tChien\n"
    content += "02084071-n\tfra:def\t0\tun animal\n01382086-s\tlemma\tgrand\n"
    wordnet = parse_wordnet(content, models.wordnet.has_synset)
    assert (wordnet.language, wordnet.synset_ids_by_word) == ("fr", {"chien": ["02084071-n"], "grand": ["01382086-a"]})


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [("", "line 1"), ("# Ours\tfra\nchien", "line 2"), ("# Ours\tfra\n02084072-n\tlemma\tchien", "WordNet 3.0")],
)
def test_invalid_wordnet_file_is_rejected(models, content, expected_message):
    with pytest.raises(BadInputError, match=expected_message):
        parse_wordnet(content, models.wordnet.has_synset)
