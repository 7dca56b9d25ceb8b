from crossclaim.domain.verdicts.aggregation import split_claim


def test_line_with_only_numbers_is_merged_with_previous_sentence(models):
    text = "Halden won the final.\n3-1\nThe crowd went home."
    assert [text[start:end] for start, end in split_claim(models.analyze_text(text))] == [text[:25], text[26:]]
