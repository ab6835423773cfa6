"""How the cost of checking a buggy kernel grows with its size: python -m benchmarks.growth

Each kernel runs at one size and at ten times that. Times are CPU time, the least of three. The
exit status is 1 if any grows more than twentyfold, where quadratic growth would be a hundredfold.
"""

import runpy
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import ascendsim
from ascendsim.cce import *
from benchmarks.speed import cpu_seconds

STEEPEST = 20


def scaled_rows(x, rows, step):
    """Nothing keeps a row's load from overwriting the row before it."""
    for row in range(rows):
        tile = ubuf(row * step, float32)
        copy_gm_to_ubuf(tile, x + 64 * row, 0, 1, 8, 0, 0)
        set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0)
        vmuls(tile, tile, float(row), 1, 1, 1, 8, 8)


def row_loop(step, rows, folder):
    return scaled_rows, np.ones(64 * rows, np.float32), rows, step


def racing_lines(count, folder):
    """Each line uses the block that it has just begun to load."""
    load = "copy_gm_to_ubuf(ubuf({0}, float32), x, 0, 1, 1, 0, 0)"
    use = "vabs(ubuf({0}, float32), ubuf({0}, float32), 1, 1, 1, 8, 8)"
    lines = [call.format(32 * number) for number in range(count // 2) for call in (load, use)]
    return unrolled(["set_vector_mask(0, 0xFF)", *lines], folder), np.ones(64, np.float32)


def one_buffer(count, folder):
    lines = ["vabs(ubuf(0, float32), ubuf(0, float32), 1, 1, 1, 8, 8)"] * count
    return unrolled(lines, folder), np.ones(64, np.float32)


def unrolled(lines, folder):
    path = Path(tempfile.mkdtemp(dir=folder), "unrolled.py")
    body = "".join(f"    {line}\n" for line in lines)
    path.write_text(f"from ascendsim.cce import *\n\n\ndef kernel(x):\n{body}")
    return runpy.run_path(str(path))["kernel"]


CASES = {
    "Rows in one buffer, each scaled differently": (partial(row_loop, 0), 300),
    "Rows at moving addresses": (partial(row_loop, 32), 300),
    "Unrolled lines that race in pairs": (racing_lines, 200),
    "Unrolled lines on one buffer": (one_buffer, 400),
}


def measure(body, *arguments, folder):
    """The seconds to run and print, those to write the page, the errors, and the bytes printed."""
    results, texts = [], []

    def run():
        results.append(ascendsim.launch(ascendsim.kernel(body), *arguments, check="report"))
        texts.append(str(results[-1]))

    running = min(cpu_seconds(run) for _ in range(3))
    page = Path(folder, "report.html")
    writing = min(cpu_seconds(partial(each.write_html, page)) for each in results)
    return running, writing, len(results[0].errors), len(texts[0])


def main():
    print("| Kernel | Size | Run and print, s | Growth | HTML, s | Growth | Errors | Printed, kB |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    growths = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (make, size) in CASES.items():
            small, large = (measure(*make(n, folder), folder=folder) for n in (size, 10 * size))
            cells = [f"{size:,}, {10 * size:,}"]
            for before, after in zip(small[:2], large[:2], strict=True):
                growths.append(after / before)
                cells += [f"{before:.2f}, {after:.2f}", f"{growths[-1]:.1f}"]
            print("|", " | ".join([name, *cells, str(large[2]), f"{large[3] / 1000:.1f}"]), "|")
    return int(max(growths) > STEEPEST)


if __name__ == "__main__":
    sys.exit(main())
