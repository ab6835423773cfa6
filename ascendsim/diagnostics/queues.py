"""What a finding may need to say about the queue that a buffer belongs to."""

from typing import NamedTuple


class QueueRole(NamedTuple):
    name: str
    position: str
    forward: str  # the event of EnQue and DeQue, such as "MTE2_V"
    backward: str  # the event of FreeTensor and AllocTensor
