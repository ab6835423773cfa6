"""Torch tensors as NumPy arrays, and back. Torch is not a dependency."""

import sys
from typing import Any

import numpy as np

from ascendsim.memory.dtypes import BF16, Array


def is_torch_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")  # whoever has a tensor has imported it
    return torch is not None and isinstance(value, torch.Tensor)


def from_torch(tensor: Any) -> Array:
    """A NumPy array over the memory of a CPU torch tensor, bfloat16 included."""
    if tensor.device.type != "cpu":
        raise ValueError(f"a tensor must be on the CPU, but this one is on {tensor.device}")
    import torch  # the caller has a tensor, so it is installed

    tensor = tensor.detach()
    array: Array = (
        tensor.view(torch.int16).numpy().view(BF16)
        if tensor.dtype is torch.bfloat16
        else tensor.numpy()
    )
    return array


def to_torch(array: Array) -> Any:
    """A torch tensor over the memory of a NumPy array, bfloat16 included.

    An array from `empty` stays tracked when the tensor is passed in its place.
    """
    if not isinstance(array, np.ndarray):
        raise TypeError(f"to_torch takes a NumPy array, got {type(array).__name__}")
    import torch

    if array.dtype == BF16:
        return torch.from_numpy(array.view(np.int16)).view(torch.bfloat16)
    return torch.from_numpy(array)
