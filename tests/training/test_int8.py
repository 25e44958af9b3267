import copy

import pytest

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="needs AVX2")


@pytest.mark.parametrize(("inputs", "outputs"), [(256, 128), (96, 101)])
def test_integer_layers_give_nearly_the_same_values_and_gradients_despite_a_huge_input(inputs, outputs):
    from react_engine.training.int8 import quantize

    torch.manual_seed(0)
    exact = torch.nn.Linear(inputs, outputs).requires_grad_(False)
    rounded, given = copy.deepcopy(exact), torch.randn(1, 9, inputs)
    given[..., 3], given[0, 0] = 50, 0
    quantize(rounded)

    def value_and_gradient(layer):
        value = layer(given.requires_grad_())
        return value, *torch.autograd.grad(value.square().sum(), given)

    for ours, wanted in zip(value_and_gradient(rounded), value_and_gradient(exact), strict=True):
        assert 0 < (ours - wanted).norm() < 0.03 * wanted.norm()
