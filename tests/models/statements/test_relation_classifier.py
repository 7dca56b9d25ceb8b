import pytest

from crossclaim.domain.statements.disagreements import group_disagreements, iter_series
from crossclaim.models.statements.relation_classifier import MAX_NLI_CALL_COUNT, RelationClassifier
from tests.support.documents import CRASH_TEXTS, LANDSLIDE_TEXT_BY_DATE, LEAK_TEXTS, parse_documents


def compare_documents(models, *records):
    """Compare each document with its predecessors, and return (relations, casualty counts, documents by ID)."""
    documents = parse_documents(models, *records)
    results = [
        models.relation_classifier.compare_documents(document, documents[:index])
        for index, document in enumerate(documents)
    ]
    relations, casualty_counts = (
        [item for result in results for item in result[field_index]] for field_index in (0, 1)
    )
    return relations, casualty_counts, {document.id: document for document in documents}


def test_conflicting_counts_are_detected_across_speakers_documents_and_languages(models):
    comparison = compare_documents(models, CRASH_TEXTS[0], (CRASH_TEXTS[1], {"language": "es"}))
    assert [(disagreement.kind, disagreement.about) for disagreement in group_disagreements(*comparison)] == [
        ("contradicts", "deaths")
    ] * 3
    (death_series,) = iter_series(*comparison)
    assert [(count.bound, count.value) for count in death_series.counts] == [(None, 19), (None, 31), ("at least", 44)]
    assert ("Brenn" in death_series.counts[0].statement.speaker, death_series.counts[2].statement.speaker) == (
        True,
        "police said.",
    )


@pytest.mark.parametrize(
    ("days", "expected_kind"), [((None, None), "contradicts"), (("2021-05-03", "2021-05-04"), "updates")]
)
def test_denial_and_admission_conflict(models, days, expected_kind):
    (disagreement,) = group_disagreements(
        *compare_documents(models, *((text, {"published": day}) for text, day in zip(LEAK_TEXTS, days, strict=True)))
    )
    assert (disagreement.kind, disagreement.about) == (expected_kind, "negation")
    assert expected_kind != "updates" or "admitted" in disagreement.other.passage.text


def test_increasing_casualty_count_forms_one_series_of_updates(models):
    dated_texts = [
        *LANDSLIDE_TEXT_BY_DATE.items(),
        ("2021-05-05", "Twelve people were killed by the landslide in Maruk."),
    ]
    comparison = compare_documents(models, *((text, {"published": day}) for day, text in dated_texts))
    assert [[count.value for count in count_series.counts] for count_series in iter_series(*comparison)] == [
        [2, 7, 12, 18]
    ]
    assert {
        (disagreement.kind, disagreement.other.passage.text) for disagreement in group_disagreements(*comparison)
    } == {("updates", LANDSLIDE_TEXT_BY_DATE["2021-05-05"])}


@pytest.mark.parametrize(
    ("left_text", "right_text"),
    [
        ("At least 50 people died in the flood at Arlen.", "The flood at Arlen killed 57 people."),
        (
            "The quake struck at a depth of 10 km, the survey said.",
            "The quake struck at a depth of six miles, the survey said.",
        ),
        (
            "The quake struck the coast at 07:37 GMT on Tuesday.",
            "The quake struck the coast at 3:37 a.m. EDT on Tuesday.",
        ),
        (
            "The flood at Arlen killed 57 people.",
            "The flood at Arlen killed 57 people. "
            + "Roads are closed and schools are shut. " * 8
            + "In 1998, a flood at Arlen killed 210 people.",
        ),
        ("The flood at Arlen killed 57 people.", "The flood at Arlen killed 57 people. Two children died in Ostby."),
    ],
    ids=["bound", "units", "time zone", "recalled", "part"],
)
def test_compatible_statements_do_not_conflict(models, left_text, right_text):
    assert group_disagreements(*compare_documents(models, left_text, right_text)) == []


@pytest.mark.parametrize(
    ("expected", "translation"),
    [
        ("figure", "Der Zoo in Halden hat am Montag 14 Pinguine aus Chile aufgenommen."),
        ("date", "Der Zoo in Halden hat am Freitag 40 Pinguine aus Chile aufgenommen."),
        ("name", "Der Zoo in Halden hat am Montag 40 Pinguine aus Namibia aufgenommen."),
    ],
)
def test_changed_detail_in_translation_is_detected(models, expected, translation):
    original = "The zoo in Halden took in 40 penguins from Chile on Monday."
    assert [
        disagreement.about
        for disagreement in group_disagreements(*compare_documents(models, original, (translation, {"language": "de"})))
    ] == [expected]


def test_detailed_statement_elaborates_and_translation_is_equivalent(models):
    short_text = "The harbour bridge was closed on Monday."
    detailed_text = (
        "The harbour bridge was closed on Monday morning to all cars, lorries, buses and bicycles, in both directions."
    )
    (relation,), _, _ = compare_documents(models, short_text, detailed_text)
    assert (relation.kind, relation.source.document_id) == ("elaborates", "r1")
    assert [
        edge.kind
        for edge in compare_documents(
            models, short_text, ("Die Hafenbrücke wurde am Montag gesperrt.", {"language": "de"})
        )[0]
    ] == ["same"]


def test_nli_calls_per_document_are_limited(models):
    nli_pairs = []
    comparer = RelationClassifier(
        models.encoder, lambda *pair: nli_pairs.append(pair) or models.base_nli_model.predict_probabilities("a", "a")
    )
    subjects = ["mill", "bridge", "school", "harbour", "castle", "railway", "hospital", "church", "market", "prison"]
    texts = (
        " ".join(f"The {subject} was {verb} by the council after the long storm." for subject in subjects)
        for verb in ("closed", "shut", "shut down", "closed off")
    )
    document, *other_documents = parse_documents(models, *texts)
    comparer.compare_documents(document, other_documents)
    assert len(nli_pairs) == MAX_NLI_CALL_COUNT
