"""Runs a network's frozen layers in 8-bit integers, for a CPU that has no bfloat16. The adapter stays in float32."""

import math
from functools import cached_property
from typing import Any

import torch

_BLOCK = 64  # inputs that are mixed before rounding
_INPUT_STEPS = 63  # on each side of zero. More would overflow the 16-bit sums of AVX2


def quantize(network: Any) -> None:
    """Have each frozen linear layer multiply in integers, forwards and backwards."""
    for layer in network.modules():
        if type(layer) is torch.nn.Linear and not layer.weight.requires_grad:
            layer.forward = _Layer(layer)


class _Matrix:
    """Weights, rounded and packed for products with them."""

    def __init__(self, weights: Any) -> None:
        self._mixer = _hadamard(math.gcd(weights.shape[1], _BLOCK))
        rounded, scales = self._rounded(weights, 127)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded.to(torch.int8), None)
        self._scales, self._zeros = scales[:, 0], torch.zeros(len(scales), dtype=torch.int32)

    def times(self, inputs: Any) -> Any:
        rounded, scales = self._rounded(inputs, _INPUT_STEPS)
        given = (rounded.add_(_INPUT_STEPS).to(torch.uint8), 1.0, _INPUT_STEPS, self._packed, self._scales, self._zeros)
        product = torch.ops.onednn.qlinear_pointwise(*given, None, 1.0, 0, torch.float32, "none", [], "")
        return product.mul_(scales).view(*inputs.shape[:-1], -1)

    def _rounded(self, rows: Any, steps: int) -> tuple[Any, Any]:
        """Whole numbers, and each row's scale. Mixing spreads a row's few huge values, and leaves products the same."""
        mixed = (rows.reshape(-1, len(self._mixer)) @ self._mixer).view(-1, rows.shape[-1])
        scales = mixed.abs().amax(1, keepdim=True).clamp(min=1e-30) / steps
        return mixed.div_(scales).round_(), scales


class _Layer:
    def __init__(self, layer: Any) -> None:
        self._weight, self._bias, self.forwards = layer.weight, layer.bias, _Matrix(layer.weight)

    @cached_property
    def backwards(self) -> _Matrix:  # which the first layers never need
        return _Matrix(self._weight.T)

    def __call__(self, inputs: Any) -> Any:
        product = _Product.apply(inputs, self)
        return product if self._bias is None else product + self._bias


class _Product(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, inputs: Any, layer: _Layer) -> Any:
        context.layer = layer
        return layer.forwards.times(inputs)

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, None]:
        return context.layer.backwards.times(gradient), None


def _hadamard(size: int) -> Any:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(matrix, torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / math.sqrt(2))
    return matrix
