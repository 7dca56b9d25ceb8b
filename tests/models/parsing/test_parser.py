import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from crossclaim.domain.discourse.lexical_edges import find_lexical_edges
from tests.support.trees import assert_well_formed

TEXT_FRAGMENTS = [
    "said",
    "The",
    "船",
    "ไป",
    "6. 1",
    "😀",
    "e\u0301",
    ".",
    "。",
    " ",
    "\n",
    "\r\n",
    "\u200b",
    "<s>",
    "ﬁ",
    "…",
    "\x1c",
]


def get_edu_texts(graph):
    return [graph.text[start:end] for start, end in graph.edus]


def test_sentence_is_segmented_into_clauses_with_labeled_relations(models):
    graph = models.analyze_text("Officials said that the school will close if the storm gets worse.")
    assert get_edu_texts(graph) == ["Officials said", "that the school will close", "if the storm gets worse."]
    assert graph.tree == ((0, 1, 3, "SN", "attribution"), (1, 2, 3, "NS", "condition"))


def test_unseen_language_is_segmented_into_clauses(models):
    graph = models.analyze_text("Die Schule bleibt geschlossen, weil das Dach beschädigt wurde.")
    assert get_edu_texts(graph) == ["Die Schule bleibt geschlossen,", "weil das Dach beschädigt wurde."]


def test_restrictive_modifier_is_not_segmented_in_unseen_language(models):
    graph = models.analyze_text("La policía dijo que los vecinos que viven junto al río (unos 40) fueron evacuados.")
    assert get_edu_texts(graph) == [
        "La policía dijo",
        "que los vecinos que viven junto al río (unos 40) fueron evacuados.",
    ]


@settings(max_examples=60)
@example([], ["。", "\x1c", "said"])
@given(st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=20), st.lists(st.sampled_from(TEXT_FRAGMENTS), max_size=20))
def test_any_text_with_a_word_parses_to_well_formed_graph(models, prefix_fragments, suffix_fragments):
    assert_well_formed(models.analyze_text("".join([*prefix_fragments, "a", *suffix_fragments])))


def test_text_exceeding_window_and_chunk_sizes_is_fully_parsed(models):
    graph = models.analyze_text("It rained, so we left. " * 700 + "x" * 3000)
    assert_well_formed(graph)
    assert len(graph.edus) > 700


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dam bursts\nThe town was flooded.", ["Dam bursts", "The town was flooded."]),
        ("Closed:\n- the school\n- the port", ["Closed:", "- the school", "- the port"]),
        ('"We will rebuild," the mayor said.', ['"We will rebuild,"', "the mayor said."]),
        ("A 6. 1 quake left 170, 000 homes dark.", ["A 6. 1 quake left 170, 000 homes dark."]),
        ("市长说：“我们会重建。”", ["市长说：", "“我们会重建。”"]),
    ],
    ids=["headline", "list", "quotation", "numbers", "unspaced"],
)
def test_segmentation_handles_layout_quotations_and_numbers(models, text, expected):
    assert get_edu_texts(models.analyze_text(text)) == expected


def test_edu_vectors_link_translations_across_scripts(models):
    english_graph = models.analyze_text("The bridge fell on Monday. Two drivers were hurt. Repairs will take a year.")
    russian_graph = models.analyze_text("Ремонт займёт год. Мост рухнул в понедельник. Пострадали два водителя.")
    assert [edge[:2] for edge in find_lexical_edges(english_graph.edu_vectors, russian_graph.edu_vectors)] == [
        (0, 1),
        (1, 2),
        (2, 0),
    ]


def test_fastembed_vector_matches_encoder_vector(models):
    text = "The night train to Oskarn left the rails near the old bridge."
    assert models.query_embedder.embed_texts([text, "a"])[0] @ models.analyze_text(text).vector > 0.99
