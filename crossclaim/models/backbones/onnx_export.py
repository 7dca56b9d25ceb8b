"""Export the encoder for fastembed: `python -m crossclaim.models.backbones.onnx_export SOURCE TARGET`."""

import shutil
import sys
from pathlib import Path

import torch
from transformers import BertModel


class _LastHiddenStateModel(torch.nn.Module):
    def __init__(self, source_directory: Path) -> None:
        super().__init__()
        self.model = BertModel.from_pretrained(source_directory, attn_implementation="eager")

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids, attention_mask=attention_mask).last_hidden_state


def export_encoder(source_directory: Path, output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    for config_path in source_directory.glob("*.json"):
        shutil.copyfile(config_path, output_directory / config_path.name)
    ids = torch.tensor([[0, 5, 6, 7, 2], [0, 5, 2, 1, 1]])
    dynamic_axes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    torch.onnx.export(
        _LastHiddenStateModel(source_directory).eval(),
        (ids, (ids != 1).long()),
        output_directory / "model.onnx",
        input_names=["input_ids", "attention_mask"],
        dynamic_shapes=(dynamic_axes, dynamic_axes),
        external_data=True,
    )


if __name__ == "__main__":
    export_encoder(Path(sys.argv[1]), Path(sys.argv[2]))
