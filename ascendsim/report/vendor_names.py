"""What the vendor's tools call cores and pipes."""

from typing import NamedTuple

from ascendsim.report.run import Run


class Track(NamedTuple):
    name: str
    order: int
    colour: str


TRACKS = {
    "S": Track("SCALAR", 1, "startup"),
    "MTE1": Track("MTE1", 3, "thread_state_running"),
    "M": Track("CUBE", 4, "background_memory_dump"),
    "FIX": Track("FIXP", 5, "thread_state_unknown"),
    "MTE2": Track("MTE2", 6, "thread_state_iowait"),
    "V": Track("VECTOR", 7, "cq_build_failed"),
    "MTE3": Track("MTE3", 8, "rail_response"),
}


class Seat(NamedTuple):
    """A core's place in its group of one cube core and two vector cores."""

    order: int
    name: str


def seats(run: Run) -> dict[str, Seat]:
    """The seat of each core that ran a block, in the order of the seats."""
    vectors_per_group = 1 if run.kernel_type == "MIX_AIC_1_1" else 2
    found = {}
    for number, core in enumerate(run.cores_of("aic")):
        found[core] = Seat(3 * number + 1, f"core{number}.cubecore0")
    for number, core in enumerate(run.cores_of("aiv")):
        group, side = divmod(number, vectors_per_group)
        found[core] = Seat(3 * group + 2 + side, f"core{group}.veccore{side}")
    return dict(sorted(found.items(), key=lambda entry: entry[1]))


def call_address(site: int) -> str:
    """Kernels have no machine code, so the number of a call stands in for its address."""
    return f"{4 * site:#010x}"
