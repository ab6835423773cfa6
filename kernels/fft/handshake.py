"""The cross-core flags between a cube core and its two vector cores."""

from ascendsim.cce import PIPE_MTE3, ffts_cross_core_sync, wait_flag_dev

ALL_OF_ONE_KIND, WITHIN_BLOCK = 0, 2  # modes

INPUT_READY = 0  # to the cube core: the stage's input is complete
BARRIER = 1  # among all vector cores
SLOT_FREE = (2, 3)  # to the cube core
SLOT_FULL = (4, 5)  # to the vector cores


def flag_message(mode: int, flag: int) -> int:
    """The second argument of `ffts_cross_core_sync`."""
    return 1 | mode << 4 | flag << 8


def signal(pipe: int, flag: int) -> None:
    """Tell the other side of this block, once `pipe` has finished what it was given."""
    ffts_cross_core_sync(pipe, flag_message(WITHIN_BLOCK, flag))


def join_vector_cores() -> None:
    """Wait until the stores of every vector core have landed."""
    ffts_cross_core_sync(PIPE_MTE3, flag_message(ALL_OF_ONE_KIND, BARRIER))
    wait_flag_dev(BARRIER)
