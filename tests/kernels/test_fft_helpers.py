"""The FFT's tile rule and matrix copies, branch by branch."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from ascendsim.kernels.fft import copies
from ascendsim.kernels.fft.handshake import flag_message
from ascendsim.kernels.fft.stages import stages_of
from ascendsim.kernels.fft.tiles import is_power_of_3_5_or_7, tile_columns, tile_for
from tests.copying import clean_copies, counting

HUGE = 2**30  # floats; a gap this long overflows 32 bits


def copied(body, gm, local, **options):
    return clean_copies(body, gm, local, tensors=True, **options)


def unset(count):
    return np.full(count, -1, np.float32)


@pytest.mark.parametrize(
    ("length", "tiles"),
    [
        (360, [(48, 32, 48, 10), (48, 32, 64, 8)]),
        (1536, [(64, 48, 64, 5), (96, 32, 128, 4)]),
        (2310, [(96, 64, 96, 2), (112, 48, 128, 2)]),
        (46200, [(16, 1024, 16, 1), (80, 128, 80, 1), (128, 128, 128, 1)]),
    ],
)
def test_tiles_and_group_sizes(length, tiles):
    assert [(*stage.tile, stage.group_size) for stage in stages_of(length)] == tiles


@pytest.mark.parametrize(
    ("arguments", "tile"),
    [
        ((48, 8, 1, 2), (96, 16, 96)),  # few columns keep a middling radix whole
        ((48, 9, 1, 2), (96, 16, 128)),
        ((64, 300, 0, 2), (128, 128, 128)),
        ((65, 300, 0, 2), (80, 128, 80)),  # two tiles each way
        ((65, 300, 1, 2), (80, 128, 128)),
        ((10, 70, 0, 2), (32, 128, 32)),  # widened to a multiple of 128
        ((45, 900, 0, 2), (96, 128, 96)),  # narrowed to one
        ((45, 900, 2, 4), (96, 160, 96)),  # neither, before the last of four stages
        ((10, 70, 2, 4), (32, 80, 32)),
    ],
)
def test_each_branch_of_the_tile_rule(arguments, tile):
    assert tile_for(*arguments) == tile
    assert tile_columns(*arguments) == tile[1]


def test_every_tile_fits_the_buffers_that_the_kernel_gives_it():
    for radix, columns, stage in np.ndindex(128, 6, 4):
        rows, width, depth = tile_for(radix + 1, 1 + 7**columns, stage, 4)
        assert rows % 16 == width % 16 == depth % 16 == 0
        assert 0 < rows * width <= depth * width <= 16384
        assert rows * depth <= 16384
        assert depth > radix


@pytest.mark.parametrize("arguments", [(0, 1, 0, 1), (129, 1, 0, 1), (2, 0, 0, 1)])
def test_an_impossible_tile_is_refused(arguments):
    with pytest.raises(ValueError, match="must be"):
        tile_for(*arguments)


def test_powers_of_3_5_or_7():
    assert [n for n in range(130) if is_power_of_3_5_or_7(n)] == [
        1,
        3,
        5,
        7,
        9,
        25,
        27,
        49,
        81,
        125,
    ]


def test_flag_message():
    assert flag_message(2, 3) == 0x321


# rows, columns, GM pitch, UB pitch, transfers to UB, transfers to GM
ROW_COPIES = [
    (5, 8, 8, 8, 1, 1),  # dense
    (5, 5, 8, 8, 1, 1),  # equal pitches, but the padding is not the copy's to move
    (5, 11, 24, 32, 1, 1),
    (9, 11, 12, 16, 2, 2),
    (9, 11, 14, 16, 4, 2),
    (9, 11, 13, 24, 8, 2),
    (3, 11, 13, 24, 3, 2),  # fewer rows than groups
    (1, 11, HUGE, 16, 1, 1),
    (1, 11, HUGE + 1, 16, 1, 1),
]


def check_load(rows, columns, gm_pitch, ub_pitch):
    x = counting((rows - 1) * gm_pitch + columns, np.float32)
    run = copied(
        lambda gm, ub: copies.load_rows(ub, gm, rows, columns, gm_pitch, ub_pitch),
        x,
        unset(rows * ub_pitch),
    )
    for index, row in enumerate(run.local.reshape(rows, ub_pitch)):
        assert_array_equal(row[:columns], x[index * gm_pitch :][:columns])
        assert (row[-(-columns // 8) * 8 :] == -1).all()
    return len(run.names)


def check_store(rows, columns, gm_pitch, ub_pitch):
    expected, image = unset((rows - 1) * gm_pitch + columns + 8), counting(rows * ub_pitch, "f4")
    run = copied(
        lambda gm, ub: copies.store_rows(gm, ub, rows, columns, ub_pitch, gm_pitch), expected, image
    )
    for row in range(rows):
        expected[row * gm_pitch :][:columns] = image[row * ub_pitch :][:columns]
    assert_array_equal(run.gm, expected)
    return len(run.names)


@pytest.mark.parametrize("case", ROW_COPIES)
def test_rows_move_exactly_between_gm_and_ub(case):
    assert (check_load(*case[:4]), check_store(*case[:4])) == case[4:]


@pytest.mark.parametrize("gm_pitch", [104, 51])
def test_a_gap_too_long_for_its_field_takes_a_transfer_a_row(monkeypatch, gm_pitch):
    # Rows that are truly so far apart would take gigabytes.
    monkeypatch.setattr(copies, "_GAP_LIMIT", 100)
    assert check_load(11, 5, gm_pitch, 16) == check_store(11, 5, gm_pitch, 16) == 11


def test_an_unaligned_ub_pitch_is_refused():
    with pytest.raises(ValueError, match="multiple of 8"):
        check_load(2, 5, 5, 12)


def zn_offset(row, column, height, _):
    return column // 8 * 8 * height + 8 * row + column % 8


def zz_offset(row, column, _, width):
    return row // 16 * 16 * width + column // 8 * 128 + row % 16 * 8 + column % 8


@pytest.mark.parametrize(
    ("rows", "pitch", "batch", "matrix_pitch", "height", "zn_transfers", "zz_transfers"),
    [
        (5, 13, 1, 1, 48, 1, 1),
        (32, 13, 1, 1, 48, 1, 1),
        (35, 4095, 1, 1, 48, 1, 2),
        (32, 4096, 1, 1, 48, 1, 2),  # 16 rows are too long a stride
        (35, 4096, 1, 1, 48, 1, 3),
        (18, 65535, 1, 1, 48, 1, 2),
        (18, 65536, 1, 1, 48, 18, 18),  # so is one row
        (32, 13, 3, 500, 48, 1, 2),
        (35, 13, 3, 65535, 48, 1, 3),
        (35, 13, 3, 65536, 48, 3, 6),  # so is a matrix
        (2, 65536, 3, 20, 48, 6, 6),
        (5, 13, 2, 100, 704, 2, 2),  # the tiles are too far apart
    ],
)
@pytest.mark.parametrize("layout", ["zN", "zZ"])
def test_matrices_reach_their_fractals(
    layout, rows, pitch, batch, matrix_pitch, height, zn_transfers, zz_transfers
):
    load, offset, transfers = {
        "zN": (copies.load_zn, zn_offset, zn_transfers),
        "zZ": (copies.load_zz, zz_offset, zz_transfers),
    }[layout]
    columns, width = 11, 24
    x = counting((batch - 1) * matrix_pitch + (rows - 1) * pitch + columns, np.float32)
    expected = unset(batch * height * width)
    run = copied(
        lambda gm, l1: load(l1, gm, height, width, rows, columns, pitch, batch, matrix_pitch),
        x,
        expected,
        l1=True,
    )
    for matrix, row, column in np.ndindex(batch, rows, 16):
        value = x[matrix * matrix_pitch + row * pitch + column] if column < columns else 0
        expected[matrix * height * width + offset(row, column, height, width)] = value
    assert_array_equal(run.local, expected)
    assert len(run.names) == transfers
