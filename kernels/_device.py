"""What the device side of several kernels needs."""

from ascendsim.ascendc import GlobalTensor
from ascendsim.cce import Pointer

# Below this many fractals of C, the cube does not order successive mads by itself.
SELF_ORDERING_FRACTALS = 10


def global_tensor(pointer: Pointer) -> GlobalTensor:
    tensor = GlobalTensor(pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor
