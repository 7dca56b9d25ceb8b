import pytest

from crossclaim.models.checking.match_features import MatchFeatures, compare_features

FEATURE_NAMES = [f"{kind} {state}" for kind in ("value", "day", "name") for state in ("shared", "missing", "replaced")]
FEATURE_NAMES += ["bound kept", "bound broken", "negation"]


@pytest.mark.parametrize(
    ("claim", "text", "language", "expected"),
    [
        ("It drew 350,000 people.", "约35万人参观。", "zh", {"value shared"}),
        ("It drew 35,000 people.", "约35万人参观。", "zh", {"value missing", "value replaced"}),
        ("It drew 35,000 people.", "It drew a crowd.", "en", {"value missing"}),
        ("It killed more than 40.", "قتل ٥٧ شخصا", "ar", {"bound kept"}),
        ("It killed fewer than 40.", "It killed fifty-seven.", "en", {"bound broken"}),
        ("It opens on june 4.", "Es öffnet am 4. Juni.", "de", {"day shared", "value shared"}),
        ("It fell on monday.", "Il est tombé mardi.", "fr", {"day missing", "day replaced"}),
        ("They met Macron.", "Они не встретили Макрона.", "ru", {"name shared", "negation"}),
    ],
)
def test_match_features_are_computed_across_languages(claim, text, language, expected):
    ((features,),) = compare_features([MatchFeatures.from_text(claim, "en")], [MatchFeatures.from_text(text, language)])
    assert {name for name, value in zip(FEATURE_NAMES, features, strict=True) if value} == expected
