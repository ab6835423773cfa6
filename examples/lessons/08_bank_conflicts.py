"""Lesson 8. Bank conflicts.

UB is built from 16 bank groups, and consecutive blocks fall in consecutive groups:

    group = byte_address // 32 % 16

A group delivers one block a cycle. A repeat of vadd reads 16 blocks, so it takes one cycle only
if they all lie in different groups. The answer is right either way; only the time changes. The
trap is that tidy, power-of-two layouts are the worst ones.

Try: a distance of 16384 + 32, or a pitch of 4. Work out the groups first.
"""

from language import chosen

import ascendsim
from ascendsim.cce import *

REPEATS = 64


@ascendsim.kernel
def add(distance):
    """Add two tiles that start `distance` bytes apart. We only want the time, so nothing loads."""
    left, right, total = ubuf(0, half), ubuf(distance, half), ubuf(0x20000, half)
    vadd(total, left, right, REPEATS, 1, 1, 1, 8, 8, 8)


@ascendsim.kernel
def read_columns(pitch):
    """Walk down the columns of a matrix of 8 rows, which start `pitch` blocks apart."""
    matrix, columns = ubuf(0, half), ubuf(0x20000, half)
    vadds(columns, matrix, 0.0, REPEATS, 1, pitch, 8, 1)


def show(title, result, blocks):
    """Print V's time, and how many of the first repeat's `blocks` lie in each group."""
    groups = [block % 16 for block in blocks]
    reads = " ".join(str(groups.count(group) or ".") for group in range(16))
    print(f"  {title:<22}{reads}  {result.cores[0].busy['V']:>5} cycles")


if __name__ == "__main__":
    add, read_columns = chosen(add), chosen(read_columns)  # --cpp picks the C++ forms
    print(f"{'Two sources':<24}reads from each group")
    by_distance = {gap: ascendsim.launch(add, gap) for gap in (16384, 16384 + 256)}
    for distance, result in by_distance.items():
        right = distance // 32
        show(f"{distance} bytes apart", result, [*range(8), *range(right, right + 8)])

    print("\nOne source, read by columns")
    by_pitch = {pitch: ascendsim.launch(read_columns, pitch) for pitch in (64, 72, 65)}
    for pitch, result in by_pitch.items():
        show(f"rows of {pitch} blocks", result, range(0, 8 * pitch, pitch))

    print("\nThe cure is padding: 256 bytes between two sources, or one block after each row.")
    print("\nThe verdict on rows of 64 blocks:")
    print(by_pitch[64].verdict)
