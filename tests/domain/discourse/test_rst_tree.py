import pytest

from crossclaim import BadInputError
from crossclaim.domain.inputs import DocumentInput, validate_record

EDUS = [[0, 1], [2, 3], [4, 5]]


@pytest.mark.parametrize(
    ("edus", "nodes", "expected_message"),
    [
        ([[0, 1], [4, 5]], [[0, 1, 2, "NN", "contrast"]], "EDU 1"),
        ([[0, 3], [2, 5]], [[0, 1, 2, "NN", "contrast"]], "EDU 1"),
        ([[0, 1]], [], "after offset 1"),
        (EDUS, [[0, 1, 3, "NN", "contrast"]], "one binary tree"),
        (EDUS, [[0, 1, 3, "NN", "contrast"], [0, 1, 2, "NN", "contrast"]], "one binary tree"),
        (EDUS, [[0, 1, 3, "NN", "contrast"], [1, 2, 3, "NN", "whim"]], "'whim'"),
    ],
)
def test_input_tree_must_be_valid_and_cover_text(edus, nodes, expected_message):
    with pytest.raises(BadInputError, match=expected_message):
        validate_record(DocumentInput, {"text": "a b c", "rst": {"edus": edus, "nodes": nodes}})
