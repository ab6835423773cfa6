import ascendsim
from ascendsim import cce


@ascendsim.kernel
def fill_then_exponentiate():
    tile = cce.ubuf(0, cce.float32)
    cce.vector_dup(tile, 1, 1, 1, 1, 8, 8)
    cce.pipe_barrier(cce.PIPE_V)
    cce.vexp(tile, tile, 255, 1, 1, 8, 8)


def test_printing_an_analysis_lists_the_costliest_line_first():
    result = ascendsim.launch(fill_then_exponentiate, block_dim=3)
    vexp = next(event for event in result.timeline if event.name == "vexp")
    cycles, where = vexp.end - vexp.start, f"test_line_table.py:{vexp.location.line}"
    first = str(result.analysis).splitlines()[1]
    assert first.split() == [f"{cycles:,}", f"{3 * cycles:,}", "0", "3", "V", where]


def test_without_a_timeline_it_says_why():
    assert "trace=True" in str(ascendsim.launch(fill_then_exponentiate, trace=False).analysis)
