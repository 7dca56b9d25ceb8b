import pytest

from crossclaim import BadInputError
from crossclaim.domain.inputs import MAX_TEXT_LENGTH, DocumentInput, validate_record


def test_identity_falls_back_from_id_to_url_to_text_hash():
    assert DocumentInput(text="a", id=7, url="u").effective_id == "7"
    assert DocumentInput(text="a", id=" ", url="u").effective_id == "u"
    assert DocumentInput(text="a").effective_id == "text-ca978112ca1bbdcafac231b3"


@pytest.mark.parametrize(
    ("date_text", "expected"),
    [("2024-03-04", "2024-03-04"), ("2024-03-04 18:30+01:00", "2024-03-04T18:30:00+01:00"), ("", None)],
)
def test_published_date_preserves_utc_offset(date_text, expected):
    assert DocumentInput(text="a", published=date_text).published == expected


def test_field_names_are_case_insensitive():
    assert validate_record(DocumentInput, {"Text": "a", "ID": "x"}).id == "x"


@pytest.mark.parametrize(
    ("record", "expected_message"),
    [
        ({}, "text is missing"),
        ([], "the record is not an object"),
        ({"text": " … "}, "text has no words"),
        ({"text": 5}, "text: Input should be a valid string"),
        ({"text": "a\x00"}, "text has U\\+0000 at offset 1"),
        ({"text": "a", "title": "\ud83d"}, "title has U\\+D83D"),
        ({"text": "a" * (MAX_TEXT_LENGTH + 1)}, "the limit is 300,000"),
        ({"text": "a", "published": "03/04/2024"}, "published '03/04/2024' could be day/month or month/day"),
        ({"text": "a", "language": "English"}, "language 'English' is not a language code"),
    ],
)
def test_invalid_record_is_rejected_with_cause(record, expected_message):
    with pytest.raises(BadInputError, match=expected_message):
        validate_record(DocumentInput, record)
