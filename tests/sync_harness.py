"""Shorthand for tests of synchronisation: tiny instructions, and ways to read findings."""

import ascendsim
from ascendsim import cce
from ascendsim.cce import float32, ubuf


def run(body, *args, type="AIV_ONLY", auto_sync=True, **options):
    """Launch a plain function, reporting its findings."""
    kernel = ascendsim.kernel(body, type=type, auto_sync=auto_sync)
    return ascendsim.launch(kernel, *args, **{"check": "report", **options})


def codes(result):
    """The findings' codes; that of a warning ends in "?"."""
    return sorted(f.code + "?" * (f.severity == "warning") for f in result.findings)


def only(result):
    assert len(result.findings) == 1, "\n".join(map(str, result.findings)) or "no finding"
    return result.findings[0]


def assert_clean(result):
    assert not result.findings, "\n".join(map(str, result.findings))


def sources(finding):
    return [location.source for location in finding.locations]


def records(result, name):
    return [record for record in result.timeline if record.name == name]


def sync(src, dst, event_id=0):
    cce.set_flag(src, dst, event_id)
    cce.wait_flag(src, dst, event_id)


def load(at, gm, blocks=8):
    cce.copy_gm_to_ubuf(ubuf(at, gm.dtype), gm, 0, 1, blocks, 0, 0)


def store(gm, at, blocks=8):
    cce.copy_ubuf_to_gm(gm, ubuf(at, gm.dtype), 0, 1, blocks, 0, 0)


def fill(at, value=1.0, repeats=1):
    cce.vector_dup(ubuf(at, float32), value, repeats, 1, 1, 8, 8)


def absolute(dst, src):
    cce.vabs(ubuf(dst, float32), ubuf(src, float32), 1, 1, 1, 8, 8)


def publish(gm, value=1.0):
    """Store 64 copies of `value` to GM, leaving the store in flight."""
    fill(0, value)
    sync(cce.PIPE_V, cce.PIPE_MTE3)
    store(gm, 0)


def signal(mode, pipe, flag_id):
    cce.ffts_cross_core_sync(pipe, 1 | mode << 4 | flag_id << 8)
