import pytest

from tests.support.documents import CRASH_TEXTS, LANDSLIDE_TEXT_BY_DATE, LEAK_TEXTS, SAME_SPEAKER_TEXTS, parse_documents

BRIDGE_OPEN_TEXT = "The Halden bridge is open to traffic again."
BRIDGE_CLOSED_TEXT = "The Halden bridge remains closed to all traffic."


def check_claim(models, claim, *records):
    return models.predict_verdict(
        models.build_claim(claim), {document.id: document for document in parse_documents(models, *records)}
    )


def list_stances(verdict):
    return sorted((stance.document, stance.label, stance.superseded) for stance in verdict.stances)


@pytest.mark.parametrize("day", [None, "2021-05-03"])
def test_supporting_and_contradicting_sources_make_verdict_disputed(models, day):
    verdict = check_claim(
        models,
        "The Halden bridge is open.",
        (BRIDGE_OPEN_TEXT, {"published": day}),
        (BRIDGE_CLOSED_TEXT, {"published": day}),
    )
    assert (verdict.label, verdict.disputed) == ("neutral", True)
    assert max(verdict.probabilities, key=verdict.probabilities.get) == "neutral"
    assert list_stances(verdict) == [("r0", "entailment", False), ("r1", "contradiction", False)]
    assert {evidence.text for evidence in verdict.evidence} == {BRIDGE_OPEN_TEXT, BRIDGE_CLOSED_TEXT}


def test_conflicting_speakers_in_one_document_make_verdict_disputed(models):
    verdict = check_claim(models, "At least 44 people were killed.", CRASH_TEXTS[0])
    assert verdict.disputed
    assert {stance.label: "Brenn" in stance.speaker for stance in verdict.stances} == {
        "entailment": False,
        "contradiction": True,
    }


@pytest.mark.parametrize(
    ("claim", "expected_label"), [("Chlorine leaked.", "entailment"), ("No chlorine leaked.", "contradiction")]
)
def test_a_later_admission_supersedes_a_denial(models, claim, expected_label):
    verdict = check_claim(
        models, claim, (LEAK_TEXTS[0], {"published": "2021-05-03"}), (LEAK_TEXTS[1], {"published": "2021-05-04"})
    )
    assert (verdict.label, verdict.disputed, verdict.evidence[0].document) == (expected_label, False, "r1")
    assert [stance.document for stance in verdict.stances if stance.superseded] == ["r0"]


@pytest.mark.parametrize(("count", "expected_label"), [(18, "entailment"), (7, "contradiction")])
def test_latest_casualty_count_determines_label(models, count, expected_label):
    verdict = check_claim(
        models,
        f"{count} people died in the landslide.",
        *((text, {"published": day}) for day, text in LANDSLIDE_TEXT_BY_DATE.items()),
    )
    assert (verdict.label, verdict.disputed, verdict.evidence[0].document) == (expected_label, False, "r2")


def test_late_duplicate_of_old_document_does_not_supersede_correction(models):
    duplicate_fields = {"published": "2021-05-09", "copy_of": "r0", "original_published": "2021-05-03"}
    records = (
        (BRIDGE_CLOSED_TEXT, {"published": "2021-05-03"}),
        (BRIDGE_OPEN_TEXT, {"published": "2021-05-04"}),
        (BRIDGE_CLOSED_TEXT, duplicate_fields),
    )
    assert check_claim(models, "The Halden bridge is open.", *records).label == "entailment"


def test_later_statement_by_different_speaker_does_not_supersede(models):
    texts = (
        f"{BRIDGE_CLOSED_TEXT[:-1]}, the union leader Pia Holm said.",
        f"{BRIDGE_OPEN_TEXT[:-1]}, Mayor Jan Ekvall said.",
    )
    records = ((text, {"published": f"2021-05-0{day}"}) for day, text in enumerate(texts, 3))
    assert check_claim(models, "The Halden bridge is open.", *records).disputed


def test_a_lower_bound_does_not_dispute_a_higher_count(models):
    verdict = check_claim(
        models, "57 people died in the flood.", "At least 50 people died in the flood.", "The flood killed 57 people."
    )
    assert (verdict.label, verdict.disputed) == ("entailment", False)


@pytest.mark.parametrize("day", [None, "2021-05-04"])
def test_one_correction_among_200_agreeing_documents_is_retrieved(models, day):
    verbs, nouns = (
        ("died", "were killed", "lost their lives", "perished"),
        ("blaze", "fire", "factory fire", "Halden fire", "mill fire"),
    )
    agreeing_records = [
        (
            f"{prefix}21 people {verb} in the {noun}{suffix}.",
            {"published": "2021-05-03", "source": f"{prefix}{verb}{noun}{suffix}"},
        )
        for prefix in ("", "In all, ", "On Monday ", "Overnight, ", "Altogether ")
        for verb in verbs
        for noun in nouns
        for suffix in ("", " in Halden")
    ]
    verdict = check_claim(
        models,
        "21 people died in the Halden fire.",
        *agreeing_records,
        ("Correction: the death toll is 12.", {"published": day}),
    )
    assert (verdict.label, verdict.disputed) == (("contradiction", False) if day else ("neutral", True))
    assert "r200" in [evidence.document for evidence in verdict.evidence]
    assert sum(stance.label == "entailment" for stance in verdict.stances) >= 190


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        (
            [(text, {"source": f"Paper {index}"}) for index, text in enumerate(SAME_SPEAKER_TEXTS)],
            "3 reports, 1 origin",
        ),
        (
            [
                ("Some 60 people were treated for burns.", {"source": "A"}),
                ("In all 60 people were treated for burns.", {"source": "B"}),
            ],
            "2 reports, 2 origins",
        ),
        (
            ["Some 60 people were treated for burns.", "In all 60 people were treated for burns."],
            "2 reports, 2 of unknown origin",
        ),
        (
            [
                ("Some 60 people were treated for burns.", {"source": "A"}),
                (
                    "Rund 60 Menschen wurden wegen Verbrennungen behandelt.",
                    {"source": "B", "language": "de", "copy_of": "r0"},
                ),
            ],
            "2 reports, 1 origin",
        ),
        (
            [
                (
                    f"{unique_sentence} Some 60 people were treated for burns at the clinic on the edge of town.",
                    {"source": unique_sentence},
                )
                for unique_sentence in ("It rained.", "Shops shut.")
            ],
            "2 reports, 1 origin",
        ),
    ],
    ids=["one speaker", "two sources", "no source", "a translation", "a shared sentence"],
)
def test_documents_with_common_provenance_count_as_one_origin(models, records, expected):
    assert str(check_claim(models, "60 people were treated for burns.", *records).origins) == expected
