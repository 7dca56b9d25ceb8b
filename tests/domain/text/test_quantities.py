import py3langid
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.text.dates import extract_dateline
from crossclaim.domain.text.quantities import convert_to_metric, extract_quantities


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("12,500 and 12.500 and 12 500", "en", [12500] * 3),
        ("6. 1, 170, 000, 0.125 and 1,234.567", "en", [6.1, 170000, 0.125, 1234.567]),
        ("twenty-one, two hundred, 1.5 million, £3bn", "en", [21, 200, 1.5e6, 3e9]),
        ("one of the tenants", "en", []),
        ("1,5 Mio. Euro und drei Tote", "de", [1.5e6, 3]),
        ("двух человек и 3 тыс. домов", "ru", [2, 3000]),
        ("35万人、1万2500户", "zh", [350000, 12500]),
        ("١٢٥٠٠", "ar", [12500]),
        ("2 लाख", "hi", [200000]),
        ("7 words", "xx", [7]),
    ],
)
def test_number_is_parsed_in_any_notation(text, language, expected):
    assert [quantity.value for quantity in extract_quantities(text, language)] == expected


@given(st.integers(0, 10**11), st.sampled_from([",", ".", " ", "\u202f", "'", ""]))
def test_value_is_independent_of_thousands_separator(number, separator):
    assert [quantity.value for quantity in extract_quantities(f"{number:,}".replace(",", separator), "en")] == [number]


def test_every_detectable_language_is_supported():
    for language, _ in py3langid.rank("a"):
        assert 45 in [quantity.value for quantity in extract_quantities("45", language)]
        assert extract_dateline("2021-03-14\n", language) == "2021-03-14"
        assert convert_to_metric(45, "45", language) == []
