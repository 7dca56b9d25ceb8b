import pytest
import torch
from transformers import AutoModelForSequenceClassification

from crossclaim.models.backbones.nli_model import NliModel
from crossclaim.runtime.downloads.pretrained import NLI_MODEL


@pytest.mark.integration
def test_untrained_nli_model_equals_pretrained_model():
    nli_model = NliModel(torch.float32)
    reference_model = AutoModelForSequenceClassification.from_pretrained(
        NLI_MODEL.fetch_snapshot(), dtype=torch.float32
    )
    inputs = [
        nli_model.tokenize_pair("Die Brücke stürzte am Montag ein. " * repeat_count, "A bridge fell.").ids
        for repeat_count in (1, 60)
    ]
    with torch.no_grad():
        for token_ids, (logits, _) in zip(inputs, nli_model(inputs), strict=True):
            torch.testing.assert_close(logits, reference_model(token_ids[None]).logits[0], atol=1e-3, rtol=0)


def test_special_tokens_in_input_are_tokenized_as_text(models):
    token_ids = models.default_verdict_model.reader.tokenize_pair("He wrote [SEP] and [CLS].", "[SEP]").ids.tolist()
    assert (token_ids.count(token_ids[0]), token_ids.count(token_ids[-1])) == (1, 2)
