from datetime import date

import pytest

from crossclaim.domain.text.dates import extract_dateline, iter_date_mentions


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("OSLO, March 14, 2021 (Wire) - A ferry sank.", "en"),
        ("Ferry sinks\nSunday, 14 March 2021\nA ferry sank.", "en"),
        ("Ferry sinks off Oslo March 14th, 2021, 7: 35 am A ferry sank.", "en"),
        ("Ferry sinks\nPublished on 2021-03-14, by our staff", "en"),
        ("Ferry sinks 03 / 14 / 2021 05: 40 PM A ferry sank.", "en"),
        ("Kiel, 14.03.2021 – Eine Fähre ist gesunken.", "de"),
        ("Publié le 14 mars 2021 à 10h32\nUn ferry a coulé.", "fr"),
        ("LISBOA, 14 de março de 2021 — Um barco afundou.", "pt"),
        ("МОСКВА, 14 марта 2021 г. — Паром затонул.", "ru"),
        ("本报2021年3月14日电 一艘渡轮沉没。", "zh"),
        ("١٤ مارس ٢٠٢١\nغرقت عبارة.", "ar"),
    ],
)
def test_date_is_extracted_from_dateline(text, language):
    assert extract_dateline(text, language) == "2021-03-14"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("The ferry sank on 14 March 2021. Nobody died.", "en"),
        ("On March 14, 2021, Lind took the ferry out.", "en"),
        ("On March 14, 2021 Lind took the ferry out.", "en"),
        ("Ada Lind (14 March 1921 – 2 May 2020) was a captain.", "en"),
        ("The ferry sank on\n14 March 2021 in a storm.", "en"),
        ("03/04/2021\nA ferry sank.", "en"),
        ("OSLO, March 14 (Wire) - A ferry sank.", "en"),
        ("31 February 2021\nA ferry sank.", "en"),
        ("Am 14. März 2021 sank die Fähre.", "de"),
        ("2021年3月14日，一艘渡轮沉没。", "zh"),
        ("Word. " * 60 + "\n14 March 2021\n", "en"),
    ],
)
def test_in_sentence_or_ambiguous_date_is_not_a_dateline(text, language):
    assert extract_dateline(text, language) is None


def test_date_without_year_resolves_nearest_to_publication_date():
    (stated_date,) = iter_date_mentions("It sank on 30 December.", "en")
    assert (stated_date.resolve_date(date(2021, 1, 2)), stated_date.resolve_date(None)) == (date(2020, 12, 30), None)
