"""The optimizer and the weight serialization that all trainers share."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save
from torch import Tensor, nn

from crossclaim.runtime.atomic_write import write_atomically


class Optimizer:
    """AdamW with gradient clipping, a warm-up over 5% of `step_count`, and a linear decay to zero over the rest."""

    def __init__(
        self, parameter_groups: Iterable[tuple[Iterable[Tensor], float]], step_count: int, weight_decay: float = 0.02
    ) -> None:
        group_options: list[dict[str, Any]] = [
            {"params": list(params), "lr": learning_rate} for params, learning_rate in parameter_groups
        ]
        self._parameters = [parameter for group in group_options for parameter in group["params"]]
        self._adam = torch.optim.AdamW(group_options, weight_decay=weight_decay, fused=True)
        self._scheduler = torch.optim.lr_scheduler.LambdaLR(
            self._adam,
            lambda step: max(min((step + 1) / (0.05 * step_count), (step_count - step) / (0.95 * step_count)), 0),
        )

    def step(self) -> None:
        nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._adam.step()
        self._scheduler.step()
        self._adam.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "schedule": self._scheduler.state_dict()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._scheduler.load_state_dict(state["schedule"])


def save_weights(weights: Mapping[str, Tensor], path: Path, *, half_precision: bool = True) -> None:
    dtype = torch.float16 if half_precision else torch.float32
    with write_atomically(path) as temporary_path:
        tensors = {name: tensor.detach().to("cpu", dtype).contiguous() for name, tensor in weights.items()}
        temporary_path.write_bytes(save(tensors))
