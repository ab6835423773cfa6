"""Small random kernels, each both as source text and as the oracle's operations.

The bytes that an instruction touches are worked out here, from the vendor's addressing rules.
"""

import random
from collections.abc import Callable
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

import ascendsim
from ascendsim import cce
from benchmarks.oracle import Await, Barrier, Set, Signal, Touch, Wait

FILE = "<random kernel>"
PIPES = {"aiv": ["V", "MTE2", "MTE3"], "aic": ["M", "MTE1", "MTE2", "MTE3", "FIX"]}
PAIRS = {
    "aiv": list(permutations(["S", *PIPES["aiv"]], 2)),
    "aic": [pair for pair in permutations(PIPES["aic"], 2) if set(pair) != {"M", "MTE3"}]
    + [("M", "S"), ("FIX", "S"), ("MTE2", "S"), ("MTE3", "S")],
}


class Core(NamedTuple):
    kind: str
    block: int
    number: int  # among the cores of its kind


class Line(NamedTuple):
    """`text` runs on the cores of `kind`; `operation(core, turn, line number)` is its meaning."""

    kind: str
    text: str
    operation: Callable


def bursts(start, count, length, pitch):
    return {start + i * pitch + j for i in range(count) for j in range(length)}


class Program:
    def __init__(self, seed):
        self.random = rng = random.Random(seed)
        self.type = rng.choice(["MIX_AIV_1_0", "MIX_AIV_1_0", "MIX_AIC_1_2", "MIX_AIC_1_1"])
        self.blocks = rng.randint(1, 3 if self.type == "MIX_AIV_1_0" else 2)
        ratio = 2 if self.type == "MIX_AIC_1_2" else 1
        self.cores = [Core("aiv", n // ratio, n) for n in range(self.blocks * ratio)]
        self.kinds = ["aiv"]
        if self.type != "MIX_AIV_1_0":
            self.cores += [Core("aic", n, n) for n in range(self.blocks)]
            self.kinds.append("aic")
        self.turns = rng.choice([1, 2, 3, 3, 12 if len(self.cores) == 1 else 2])
        self.before, self.after = [], []
        self.body = [self._instruction(rng.choice(self.kinds)) for _ in range(rng.randint(3, 10))]
        for flag_id in range(rng.randint(0, 8)):
            self._add_flag(flag_id)
        for flag_id in range(rng.randint(0, 4)):
            self._add_cross_core_flag(flag_id)
        for _ in range(rng.randint(0, 4)):
            self._add_barrier()

    # Synchronisation

    def _add_pair(self, sets, waits):
        """A wait that comes before its set takes the previous turn's, so the loop is primed."""
        marks = [object(), object()]
        for mark in marks:
            self.body.insert(self.random.randint(0, len(self.body)), mark)
        if self.body.index(marks[1]) < self.body.index(marks[0]):
            self.before.append(sets)
            self.after.append(waits)
        for mark, line in zip(marks, (sets, waits), strict=True):
            self.body[self.body.index(mark)] = line

    def _add_flag(self, flag_id):
        kind = self.random.choice(self.kinds)
        src, dst = self.random.choice(PAIRS[kind])
        arguments = f"(PIPE_{src}, PIPE_{dst}, {flag_id})"
        self._add_pair(
            Line(kind, f"set_flag{arguments}", lambda *_: Set(src, dst, flag_id)),
            Line(kind, f"wait_flag{arguments}", lambda *_: Wait(src, dst, flag_id)),
        )

    def _add_cross_core_flag(self, flag_id):
        sender = self.random.choice(self.kinds)
        modes = [0, 2, 2] if len(self.kinds) == 2 else [0]
        mode = self.random.choice(modes + [1] * (sender == "aiv" and self.type == "MIX_AIC_1_2"))
        receiver = ({"aic", "aiv"} - {sender}).pop() if mode == 2 else sender
        pipe = self.random.choice(PIPES[sender])

        def signal(core, *_):
            same = [c for c in self.cores if mode == 0 or c.block == core.block]
            return Signal(pipe, flag_id, [c for c in same if c.kind == receiver])

        config = 1 | mode << 4 | flag_id << 8
        self._add_pair(
            Line(sender, f"ffts_cross_core_sync(PIPE_{pipe}, {config:#x})", signal),
            Line(receiver, f"wait_flag_dev({flag_id})", lambda *_: Await(flag_id)),
        )

    def _add_barrier(self):
        kind = self.random.choice(self.kinds)
        pipe = self.random.choice([*PIPES[kind], "ALL"])
        line = Line(kind, f"pipe_barrier(PIPE_{pipe})", lambda *_: Barrier(pipe))
        self.body.insert(self.random.randint(0, len(self.body)), line)

    # Instructions

    def _instruction(self, kind):
        vector = [self._vector, self._vector, self._padded_store, self._scalar, self._copy]
        cube = [self._copy, self._copy, self._load_2d, self._mad, self._fixpipe]
        return self.random.choice([*(vector if kind == "aiv" else cube), self._gm_scalar])(kind)

    def _local(self, unit=32, places=12):
        """An address as text, and as a function of the turn: some lines are double-buffered."""
        base, step = unit * self.random.randrange(places), self.random.choice([0, 0, unit * 4])
        return f"{base} + turn % 2 * {step}", lambda turn: base + turn % 2 * step

    def _global(self, unit):
        rng = self.random
        base, by_core = unit * rng.randrange(256 // unit), rng.choice([0, 32, 64, 512, 512])
        by_turn = rng.choice([0, 0, 64])
        text = f"(gm + {base} + me * {by_core} + turn * {by_turn})"
        return text, lambda core, turn: base + core.number * by_core + turn * by_turn

    def _line(self, kind, text, pipe, reads=(), writes=(), commutes=None):
        def touch(core, turn, line):
            def by_memory(parts):
                found = {}
                for space, where in parts:
                    memory = space if space == "GM" else (space, core)
                    found.setdefault(memory, set()).update(where(core, turn))
                return found

            return Touch(pipe, line, by_memory(reads), by_memory(writes), commutes)

        return Line(kind, text, touch)

    def _vector(self, kind):
        rng = self.random
        repeats, low = rng.randint(1, 2), rng.randrange(64)
        mask = rng.choice(
            [2**64 - 1, 1 << low, 0x5555 << 16, 0xAAAA << 16, 2 ** (low + 1) - 1, 0xFF]
        )
        operands = [(*self._local(), rng.choice([1, 1, 2]), rng.choice([16, 17])) for _ in "ds"]

        def lanes(_, at, block_stride, repeat_stride):
            return "UB", lambda core, turn: {
                at(turn) + 32 * (r * repeat_stride + lane // 8 * block_stride) + lane % 8 * 4 + byte
                for r, lane, byte in product(range(repeats), range(64), range(4))
                if mask >> lane & 1
            }

        dst, src = operands
        text = (
            f"set_vector_mask(0, {mask:#x}); vabs(ubuf({dst[0]}, float32), "
            f"ubuf({src[0]}, float32), {repeats}, {dst[2]}, {src[2]}, {dst[3]}, {src[3]})"
        )
        return self._line(kind, text, "V", [lanes(*src)], [lanes(*dst)])

    def _copy(self, kind):
        rng = self.random
        name, space = ("ubuf", "UB") if kind == "aiv" else ("cbuf", "L1")
        (local, local_at), (shared, shared_at) = self._local(), self._global(4)
        n, length, local_gap, gm_gap = (rng.randint(*r) for r in [(1, 3), (1, 2), (0, 3), (0, 3)])
        inside = space, lambda c, t: bursts(local_at(t), n, 32 * length, 32 * (length + local_gap))
        outside = "GM", lambda c, t: bursts(shared_at(c, t), n, 32 * length, 32 * (length + gm_gap))
        local, shared = f"{name}({local}, float32)", f"{shared}.cast(float32)"
        if rng.random() < 0.5:
            text = f"copy_gm_to_{name}({local}, {shared}, 0, {n}, {length}, {gm_gap}, {local_gap})"
            return self._line(kind, text, "MTE2", [outside], [inside])
        text = f"copy_{name}_to_gm({shared}, {local}, 0, {n}, {length}, {local_gap}, {gm_gap})"
        if kind == "aic" or rng.random() < 0.5:
            return self._line(kind, text, "MTE3", [inside], [outside])
        text = f"set_atomic_f32(); set_atomic_add(); {text}; set_atomic_none()"
        return self._line(kind, text, "MTE3", [inside], [outside], commutes="add")

    def _padded_store(self, kind):
        rng = self.random
        (local, local_at), (shared, shared_at) = self._local(), self._global(1)
        n, length, gap = rng.randint(1, 4), rng.randint(1, 32), rng.randint(0, 40)
        text = (
            f"copy_ubuf_to_gm_align_b8({shared}, ubuf({local}, uint8_t), "
            f"0, {n}, {length}, 0, 0, 0, {gap})"
        )
        inside = "UB", lambda c, t: bursts(local_at(t), n, length, 32)
        outside = "GM", lambda c, t: bursts(shared_at(c, t), n, length, length + gap)
        return self._line(kind, text, "MTE3", [inside], [outside])

    def _load_or_store(self, kind, element, place):
        if self.random.random() < 0.5:
            return self._line(kind, element, "S", reads=[place])
        return self._line(kind, f"{element} = me", "S", writes=[place])

    def _scalar(self, kind):
        local, at = self._local(unit=2, places=200)
        place = "UB", lambda c, t: {at(t), at(t) + 1}
        return self._load_or_store(kind, f"ubuf({local}, int16_t)[0]", place)

    def _gm_scalar(self, kind):
        shared, at = self._global(1)
        line = self._load_or_store(kind, f"{shared}[0]", ("GM", lambda c, t: {at(c, t)}))
        clean = f"; dcci({shared}, SINGLE_CACHE_LINE)" * self.random.randint(0, 1)
        return line._replace(text=line.text + clean)

    def _load_2d(self, kind):
        (src, src_at), (dst, dst_at) = self._local(), self._local(512, 2)
        text = f"load_cbuf_to_ca(ca({dst}, half), cbuf({src}, half), 0, 1, 0, 0, 0, False, 0)"
        reads = [("L1", lambda c, t: bursts(src_at(t), 1, 512, 0))]
        return self._line(
            kind, text, "MTE1", reads, [("L0A", lambda c, t: bursts(dst_at(t), 1, 512, 0))]
        )

    def _mad(self, kind):
        (a, a_at), (c, c_at) = self._local(512, 2), self._local(1024, 2)
        text = f"mad(cc({c}, float32), ca({a}, half), cb(0, half), 16, 16, 16, 0, 0, 0, 1)"
        reads = [("L0A", lambda _, t: bursts(a_at(t), 1, 512, 0))]
        return self._line(
            kind, text, "M", reads, [("L0C", lambda _, t: bursts(c_at(t), 1, 1024, 0))]
        )

    def _fixpipe(self, kind):
        (c, c_at), (shared, shared_at) = self._local(1024, 2), self._global(32)
        rows = self.random.randint(1, 4)
        text = (
            f"copy_matrix_cc_to_gm({shared}.cast(float32), cc({c}, float32), "
            f"0, 16, {rows}, 32, 16, 0, 0, 0, 0, 0)"
        )
        reads = [("L0C", lambda _, t: bursts(c_at(t), rows, 64, 64))]
        return self._line(
            kind, text, "FIX", reads, [("GM", lambda c, t: bursts(shared_at(c, t), rows, 64, 64))]
        )

    # The two forms

    def source(self, inserted=None):
        """The kernel. `inserted` maps a line number to calls that go before it, on that line."""
        lines = [
            "def kernel(gm):",
            "    me = get_block_idx() * get_subblockdim() + get_subblockid()",
        ]
        for header, part in (("1", self.before), (self.turns, self.body), ("1", self.after)):
            lines.append(f"    for turn in range({header}):")
            for line in part:
                calls = "; ".join([*(inserted or {}).get(len(lines) + 1, ()), line.text])
                lines.append(f"        if ASCEND_IS_{line.kind.upper()}: {calls}")
            lines.append("        pass")
        return "\n".join(lines)

    def operations(self):
        first = len(self.before) + 6  # the line on which the body starts
        steps = [(line, 0, 0) for line in self.before]
        steps += [
            (line, turn, first + i)
            for turn in range(self.turns)
            for i, line in enumerate(self.body)
        ]
        steps += [(line, 0, 0) for line in self.after]
        return {
            core: [line.operation(core, *at) for line, *at in steps if line.kind == core.kind]
            for core in self.cores
        }

    def launch(self, inserted=None, **options):
        names = {name: getattr(cce, name) for name in cce.__all__}
        exec(compile(self.source(inserted), FILE, "exec"), names)
        kernel = ascendsim.kernel(names["kernel"], type=self.type)
        options = {"check": "report", "block_dim": self.blocks, **options}
        return ascendsim.launch(kernel, np.zeros(4096, np.uint8), **options)
