"""A TensorList on the host, read by ListTensorDesc in the kernel."""

import numpy as np
import pytest

import ascendsim
from ascendsim import TensorList
from ascendsim.ascendc import *


@pytest.mark.parametrize("data", [True, False])
def test_a_kernel_reads_shapes_and_data(data):
    seen = []

    @ascendsim.kernel
    def kernel(count, inputs):
        tensors, desc = ListTensorDesc(inputs), TensorDesc(int32_t)
        assert tensors.GetSize() == count
        for index in range(count):
            tensors.GetDesc(desc, index)
            shape = [desc.GetShape(axis) for axis in range(desc.GetDim())]
            assert int(desc.GetDataPtr()) == int(tensors.GetDataPtr(int32_t, index))
            seen.append((desc.GetIndex(), shape, desc.GetDataObj().GetValue(1)))

    arrays = [np.full(shape, sum(shape), np.int32) for shape in [(2, 3), (7,), (4, 4)]]
    ascendsim.launch(kernel, 3, TensorList(arrays), data=data)
    assert seen == [(0, [2, 3], 5), (1, [1, 7], 7), (2, [4, 4], 8)]


def test_a_descriptor_may_number_its_shapes_from_zero():
    @ascendsim.kernel
    def kernel(descriptor):
        tensors = ListTensorDesc(descriptor)
        assert (tensors.GetSize(), int(tensors.GetDataPtr(half, 1))) == (2, 1024)

    ascendsim.launch(kernel, np.array([40, 1, 8, 1 << 32 | 1, 9, 512, 1024], np.uint64))


def test_an_index_past_the_list_is_a_fault():
    kernel = ascendsim.kernel(lambda inputs: ListTensorDesc(inputs).GetDataPtr(half, 1))
    with pytest.raises(ascendsim.KernelError, match="is 1, but there are only 1 tensors"):
        ascendsim.launch(kernel, TensorList([np.ones(8, half)]))


def test_a_plain_list_is_refused_with_advice():
    with pytest.raises(TypeError, match=r"ascendsim\.TensorList"):
        ascendsim.launch(ascendsim.kernel(lambda x: ListTensorDesc(x)), [np.ones(8, half)])
