import pytest

from crossclaim.domain.discourse.parsed_document import ParsedDocument
from crossclaim.domain.events.duplicates import is_copy

ORIGINAL_TEXT = """A bus left the road near Varn on Monday and fell into a river.
Police said that 12 people were killed and 30 were injured.
The driver was arrested at the scene.
Three helicopters flew the injured to a hospital 50 miles away.
The road will stay closed until the barrier has been repaired.
The bus company has offered its help to the families."""
GERMAN_TRANSLATION = """Ein Bus kam am Montag bei Varn von der Straße ab und stürzte in einen Fluss.
Nach Angaben der Polizei wurden zwölf Menschen getötet und 30 verletzt.
Der Fahrer wurde am Unfallort festgenommen.
Drei Hubschrauber flogen die Verletzten in ein 80 Kilometer entferntes Krankenhaus.
Die Straße bleibt gesperrt, bis die Leitplanke repariert ist.
Das Busunternehmen hat den Familien seine Hilfe angeboten."""
INDEPENDENT_TEXT = """Twelve dead in Varn coach disaster
Rescuers worked through Monday night after a coach plunged into the water.
Witnesses spoke of ice on the bridge. Thirty survivors are being treated.
It is the region's worst accident in a decade."""


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        (ORIGINAL_TEXT, "en", True),
        ("VARN, 3 May 2021 (Wire) - " + ORIGINAL_TEXT.replace("fell", "plunged").replace("Three", "3"), "en", True),
        (ORIGINAL_TEXT.rpartition("\n")[0] + "\n© 2021 Wire", "en", True),
        (GERMAN_TRANSLATION, "de", True),
        (ORIGINAL_TEXT.replace("12", "14"), "en", False),
        (ORIGINAL_TEXT.replace("Three", "Five"), "en", False),
        (ORIGINAL_TEXT.replace("Three helicopters", "One helicopter"), "en", False),
        (ORIGINAL_TEXT.replace("12 people were killed and 30", "30 people were killed and 12"), "en", False),
        (ORIGINAL_TEXT.replace("Monday", "Friday"), "en", False),
        (ORIGINAL_TEXT.replace("was arrested", "wasn't arrested"), "en", False),
        (ORIGINAL_TEXT + "\nThe toll later rose to 15.", "en", False),
        (GERMAN_TRANSLATION.replace("zwölf", "14"), "de", False),
        (GERMAN_TRANSLATION.replace("festgenommen", "nicht festgenommen"), "de", False),
        (INDEPENDENT_TEXT, "en", False),
    ],
    ids=lambda value: str(value)[:8],
)
def test_duplicate_requires_same_numbers_and_negations(models, text, language, expected):
    candidate, original = (
        ParsedDocument("b", models.analyze_text(text), language),
        ParsedDocument("a", models.analyze_text(ORIGINAL_TEXT), "en"),
    )
    assert is_copy(candidate, original, models.is_contradiction) is expected
