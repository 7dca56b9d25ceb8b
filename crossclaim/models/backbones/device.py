"""Select the device and the floating-point type for the pretrained models, and move models there."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from crossclaim.domain.errors import UnavailableError
from crossclaim.runtime.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ComputeConfig:
    device: torch.device
    dtype: torch.dtype
    """The type of the frozen layers' matrix products. Sums between layers and trainable weights stay in float32."""

    @classmethod
    def from_settings(cls, settings: Settings) -> ComputeConfig:
        """Select the device, and bfloat16 only if the hardware supports it natively, since emulation is slow."""
        device = _select_device(settings.device)
        if device.type == "cuda":
            has_native_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            has_native_bfloat16 = torch.cpu._is_avx512_bf16_supported()
        return cls(device, torch.bfloat16 if has_native_bfloat16 and settings.precision == "auto" else torch.float32)

    def to_device[Model: nn.Module](self, model: Model, *, is_training: bool = False) -> Model:
        """Move `model` to the device, replace each frozen linear layer with a `Dense`, and return `model`.

        Unless `is_training`, the weights may be packed for oneDNN, and then no gradient passes through a `Dense`.
        """
        model.to(self.device)
        is_packed = (
            not is_training and self.device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")
        )

        def convert_module(module: nn.Module) -> nn.Module:
            is_frozen = isinstance(module, nn.Linear) and not module.weight.requires_grad
            return Dense(module, self.dtype, is_packed=is_packed) if is_frozen else module  # type: ignore[arg-type]

        swap_modules(model, convert_module)
        return model


def swap_modules(model: nn.Module, convert_module: Callable[[nn.Module], nn.Module]) -> None:
    """Replace each submodule of `model`, at any depth, with `convert_module(submodule)`."""
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            setattr(parent, name, convert_module(child))


def fuse_linear_layers(*layers: nn.Linear) -> nn.Linear:
    """Return one frozen layer whose output is the concatenation of the outputs of `layers`."""
    fused_layer = nn.Linear(layers[0].in_features, sum(layer.out_features for layer in layers), device="meta")
    fused_layer.weight = nn.Parameter(torch.cat([layer.weight for layer in layers]), requires_grad=False)
    fused_layer.bias = nn.Parameter(torch.cat([layer.bias for layer in layers]), requires_grad=False)
    return fused_layer


def _select_device(name: str) -> torch.device:
    """Return the device for `name`. `auto` selects the GPU only if a test kernel runs on it.

    A torch build lacks kernels for old GPUs.
    """
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise UnavailableError(f"CROSSCLAIM_DEVICE is {name}, but torch finds no GPU. Set it to auto or cpu.")
    device = torch.device("cuda" if name == "auto" else name)
    try:
        torch.ones(1, device=device).item()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        if name != "auto":
            raise UnavailableError(f"CROSSCLAIM_DEVICE is {name}, but torch cannot use it: {cause}") from None
        log.warning("Using the CPU, because torch cannot use the GPU: %s", cause)
        return torch.device("cpu")
    return device


class Dense(nn.Module):
    """y = W x + b, with W frozen. With W prepacked for oneDNN, it is twice as fast as `nn.Linear` on AMD CPUs."""

    def __init__(self, linear: nn.Linear, dtype: torch.dtype, *, is_packed: bool) -> None:
        super().__init__()
        weight = linear.weight.detach().to(dtype)
        self._weight = torch.ops.mkldnn._reorder_linear_weight(weight, 256) if is_packed else weight
        self._bias, self._is_packed = linear.bias.detach().to(dtype, copy=True), is_packed

    def forward(self, states: Tensor) -> Tensor:
        states = states.to(self._bias.dtype)
        if self._is_packed:
            return torch.ops.mkldnn._linear_pointwise(states, self._weight, self._bias, "none", [], "")
        return nn.functional.linear(states, self._weight, self._bias)
