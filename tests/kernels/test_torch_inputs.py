from importlib import import_module

import numpy as np
import pytest

from tests.kernels.small import SHAPES

torch = pytest.importorskip("torch")


class Subclass(torch.Tensor):
    pass


def as_tensor(array):
    if array.dtype.name == "bfloat16":
        return torch.from_numpy(array.astype(np.float32)).bfloat16()
    return torch.from_numpy(array.copy())


FORMS = {
    "plain": lambda tensor: tensor,
    "parameter": torch.nn.Parameter,
    "subclass": lambda tensor: tensor.as_subclass(Subclass),
    "strided": lambda tensor: torch.stack([tensor, tensor], -1)[..., 0],
    "conjugated": lambda tensor: tensor.conj().resolve_conj().conj(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", SHAPES)
def test_a_kernel_takes_tensors(name, form):
    module = import_module(f"ascendsim.kernels.{name}")
    arrays = module.example(SHAPES[name])
    tensors = [FORMS[form](as_tensor(a)) if isinstance(a, np.ndarray) else a for a in arrays]
    output, _ = module.run(*tensors)
    assert module.matches(output, module.reference(*arrays))
    assert module.matches(output, module.reference(*tensors))
