import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode

from crossclaim import UnavailableError
from crossclaim.models.backbones.token_batching import Batcher, Padding, run_lstm
from crossclaim.models.loader import Models
from crossclaim.runtime.settings import load_settings

LENGTHS_STRATEGY = st.lists(st.integers(1, 9), min_size=1, max_size=6)
TEXT = "La policía dijo que los vecinos que viven junto al río (unos 40) fueron evacuados. Nadie resultó herido."


class OperatorCounter(TorchDispatchMode):
    """A dispatch mode that counts the operators that would launch a GPU kernel, which excludes views."""

    count = 0

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        self.count += not operator.is_view
        return operator(*args, **kwargs or {})


def count_operators(function, *args):
    with torch.no_grad(), OperatorCounter() as counter:
        function(*args)
    return counter.count


@pytest.fixture(scope="module")
def batching_models():
    """CPU models with `max_tokens` raised to form GPU-sized batches."""
    models = Models(load_settings(precision="full", device="cpu"))
    for model in (models.encoder, models.parser, models.base_nli_model):
        model._batcher.max_tokens = 100_000
    return models


@given(st.lists(st.text("ab", min_size=1, max_size=9)), st.integers(9, 30))
def test_batches_shrink_on_out_of_memory_and_preserve_order(inputs, capacity):
    def process_batch(batch):
        if len(batch) * max(map(len, batch)) > capacity:
            raise torch.OutOfMemoryError
        return [text.upper() for text in batch]

    assert Batcher(100).run_batches(process_batch, inputs) == [text.upper() for text in inputs]


def test_out_of_memory_on_single_input_raises_unavailable_error():
    def process_batch(_):
        raise torch.OutOfMemoryError

    with pytest.raises(UnavailableError, match="memory"):
        Batcher(100).run_batches(process_batch, ["a", "b"])


@given(LENGTHS_STRATEGY, st.integers(0, 2), st.integers(0, 3))
def test_padded_attention_equals_attention_within_each_sequence(lengths, extra_row_count, extra_slot_count):
    projections, compute_attention = torch.randn(sum(lengths), 3 * 4), torch.nn.functional.scaled_dot_product_attention
    padding = Padding.from_lengths(
        lengths, (len(lengths) + extra_row_count, max(lengths) + extra_slot_count), torch.float32
    )
    actual = padding.merge_heads(compute_attention(*padding.split_heads(projections, 1), padding.mask[:, None, None]))
    expected = torch.cat([compute_attention(*sequence.chunk(3, -1)) for sequence in projections.split(lengths)])
    torch.testing.assert_close(actual, expected)


@given(LENGTHS_STRATEGY)
def test_concatenated_sequences_have_independent_lstm_states(lengths):
    lstm, inputs = torch.nn.LSTM(3, 2, bidirectional=True), torch.randn(sum(lengths), 3)
    expected = torch.cat([lstm(sequence)[0] for sequence in inputs.split(lengths)])
    torch.testing.assert_close(run_lstm(lstm, inputs, lengths), expected)


@pytest.mark.integration
def test_nli_model_operator_count_is_independent_of_batch_size(batching_models):
    inputs = [torch.arange(5, 15 + index) for index in range(16)]
    assert len({count_operators(batching_models.base_nli_model, inputs[:size]) for size in (2, 16)}) == 1


@pytest.mark.integration
def test_encoder_and_parser_operator_count_is_independent_of_batch_size(batching_models):
    def analyze_texts(texts):
        batching_models.parser.parse_texts(batching_models.encoder.encode_texts(texts))

    assert count_operators(analyze_texts, [TEXT] * 16) == count_operators(analyze_texts, [TEXT] * 2)
