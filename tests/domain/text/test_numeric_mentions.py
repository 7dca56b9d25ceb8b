import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossclaim.domain.statements.features import extract_statement_features
from crossclaim.domain.text.dates import extract_clock_minutes, is_after, mentions_other_date
from crossclaim.domain.text.numeric_mentions import Amount, extract_amounts


@pytest.mark.parametrize(
    ("left_text", "right_text", "expected"),
    [
        ("at least 50", "57", True),
        ("at least 80", "57", False),
        ("up to 100", "57", True),
        ("at least one", "3", True),
        ("10 km", "six miles", True),
        ("385 miles", "585 miles", False),
        ("about 2,000", "1,700", True),
        ("2,000", "1,700", False),
        ("577 km", "580 km", True),
        ("6.2 miles", "6 miles", True),
        ("magnitude 6.1", "magnitude 6.4", False),
        ("in 1950", "in 1961", False),
    ],
)
def test_amount_compatibility_allows_for_bounds_rounding_and_units(left_text, right_text, expected):
    (left,), (right,) = extract_amounts(left_text, "en"), extract_amounts(right_text, "en")
    assert left.is_compatible(right) is expected


AMOUNT_STRATEGY = st.builds(
    Amount, st.just(0), st.just(3), st.integers(0, 10**6).map(float), st.integers(-1, 1), st.booleans(), st.just(())
)


@given(AMOUNT_STRATEGY, AMOUNT_STRATEGY)
def test_amount_compatibility_is_symmetric_and_reflexive(left, right):
    assert left.is_compatible(right) == right.is_compatible(left)
    assert left.is_compatible(left)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "The blast killed 12 people and injured 40."),
        ("pt", "Doze pessoas morreram e 40 ficaram feridas."),
        ("de", "Es gab 12 Tote, 40 Menschen wurden verletzt."),
        ("ru", "Погибли 12 человек, ещё 40 ранены."),
        ("zh", "爆炸造成12人死亡、40人受伤。"),
        ("ar", "أسفر الانفجار عن مقتل 12 شخصا، وإصابة 40 آخرين."),
    ],
)
def test_each_count_is_assigned_its_casualty_type(language, text):
    assert [
        (casualty_type, amount.value)
        for casualty_type, amount in extract_statement_features(text, language).typed_amounts
    ] == [
        ("deaths", 12),
        ("injuries", 40),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("In 1998 a flood", True), ("Three years ago a flood", True), ("In January", True), ("On 2 May 2021", False)],
)
def test_reference_to_time_before_publication_is_detected(text, expected):
    assert mentions_other_date(text, "en", "2021-05-03") is expected


def test_clock_minutes_are_equal_across_time_zones():
    assert (
        extract_clock_minutes("at 07:37 GMT")
        == extract_clock_minutes("at 1:07 p.m. in Delhi")
        != extract_clock_minutes("at 07:52")
    )


def test_timestamps_compare_across_zones_and_dates_compare_by_day():
    assert is_after("2021-05-03T23:00-05:00", "2021-05-04T01:00+00:00")
    assert not is_after("2021-05-03T23:00-05:00", "2021-05-03")
