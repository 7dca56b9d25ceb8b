import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.text.mentions import extract_mention_keys, extract_name_keys, extract_number_keys


@pytest.mark.parametrize(
    "number_text", ["12500", "12,500", "12.500", "12 500", "12, 500", "١٢٥٠٠", "१२,५००", "１２５００"]
)
def test_number_key_is_independent_of_notation(number_text):
    assert extract_number_keys(f"about {number_text} people") == {"12500"}


def test_name_key_is_independent_of_script_and_inflection():
    assert extract_name_keys("Macron") == extract_name_keys("с Макроном") == {"makro"}


@given(st.text())
def test_keys_contain_no_lucene_syntax(text):
    assert all(re.fullmatch("[a-z0-9]+", key) for key in extract_mention_keys(text))
