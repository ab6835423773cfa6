"""Batches of products: where each matrix of a batch lies, and which A meets which B."""

from typing import NamedTuple

from attrs import evolve, frozen

from ascendsim.ascendc._matmul.operands import Operand
from ascendsim.ascendc._matmul.output import ATOMIC_ADD
from ascendsim.ascendc._matmul.product import Product, Shape
from ascendsim.ascendc._matmul.template import Template
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._matmul.types import CubeFormat, LayoutMode, MatmulType
from ascendsim.cce import Pointer
from ascendsim.memory.units import FRACTAL_SIDE, block_elements, round_up

INTERLEAVED = (LayoutMode.BSNGD, LayoutMode.SBNGD)


@frozen
class Batch:
    """The arguments of `IterateBatch`."""

    a_count: int
    b_count: int
    sequential: bool = False
    a_stride: int = 0
    b_stride: int = 0
    accumulate: bool = False
    atomic: int = 0

    def check(self, call: str, template: Template) -> None:
        if template.a.layout is LayoutMode.NONE:
            raise TypeError(f"{call} needs a `layout` in the MatmulType of A and B")
        fewer, more = sorted((self.a_count, self.b_count))
        if fewer < 1 or more % fewer:
            raise ValueError(
                f"{call}: of `batchA` = {self.a_count} and `batchB` = {self.b_count}, "
                "one must be a multiple of the other"
            )

    def results(self, t: TCubeTiling) -> int:
        """The matrices of C that it gives."""
        return max(self.a_count, self.b_count) // _summed(t)


class Matrices(NamedTuple):
    """How the matrices of one operand lie, in elements."""

    pitch: int  # of the rows of one
    stride: int  # from one to the next
    side_by_side: int = 0  # so many share their rows, before the next lot starts; 0 for all
    lot_stride: int = 0

    def offset(self, index: int) -> int:
        lot, within = divmod(index, self.side_by_side) if self.side_by_side else (0, index)
        return lot * self.lot_stride + within * self.stride


def _axes(t: TCubeTiling, name: str) -> list[int]:
    axes = ("B", "S1", "N", "G", "S2") if name == "C" else "BSNGD"
    return [getattr(t, f"{name}LayoutInfo{axis}") for axis in axes]


def _matrices(kind: MatmulType, axes: list[int], rows: int, columns: int) -> Matrices:
    b, s, n, g, d = axes
    c0 = block_elements(kind.dtype)
    if kind.format is CubeFormat.ND_ALIGN:
        d, columns = round_up(d, c0), round_up(columns, c0)
    if kind.layout is LayoutMode.BSNGD:
        return Matrices(n * g * d, d, n * g, s * n * g * d)
    if kind.layout is LayoutMode.SBNGD:
        return Matrices(b * n * g * d, d)
    return Matrices(columns, rows * columns)


def results_of(template: Template, t: TCubeTiling, shape: Shape) -> Matrices:
    m, n, _ = shape
    columns = round_up(n, FRACTAL_SIDE) if template.c.format is CubeFormat.NZ else n
    return _matrices(template.c, _axes(t, "C"), m, columns)


def _inputs(operand: Operand, t: TCubeTiling, stride: int) -> Matrices:
    rows, columns = (operand.k, operand.outer) if operand.k_down else (operand.outer, operand.k)
    if operand.kind.format is CubeFormat.NZ:
        c0 = block_elements(operand.kind.dtype)
        rows, columns = round_up(rows, FRACTAL_SIDE), round_up(columns, c0)
    matrices = _matrices(operand.kind, _axes(t, operand.name), rows, columns)
    return matrices._replace(stride=stride, side_by_side=0) if stride else matrices


def _summed(t: TCubeTiling) -> int:
    """How many products add up to each matrix of C: all along G, if C lacks that axis."""
    return max(t.ALayoutInfoG, t.BLayoutInfoG, 1) if t.CLayoutInfoG == 1 else 1


def _partner(index: int, own: list[int], other: list[int], repeats: int) -> int:
    """Which of an operand's matrices product `index` takes. Each is used `repeats` times."""
    (_, _, heads, groups, _), (_, _, all_heads, all_groups, _) = own, other
    if repeats > 1 and heads == 1 < all_heads and groups == all_groups:
        return index // (all_heads * groups) * groups + index % groups
    return index // repeats


def iterate_batch(product: Product, dst: Pointer, batch: Batch, first: int = 0) -> None:
    """Compute a batch: number `first` of those that follow the operands, the bias and `dst`."""
    t, template, output = product.tiling, product.template, product.output
    a, b, bias = product.a, product.b, None if batch.accumulate else product.bias
    if not (isinstance(a.source, Pointer) and isinstance(b.source, Pointer)):
        raise ValueError("Matmul: call SetTensorA and SetTensorB before IterateBatch")
    count, summed = max(batch.a_count, batch.b_count), _summed(t)
    inputs = [
        (a, b, a.source, batch.a_count, _inputs(a, t, batch.a_stride)),
        (b, a, b.source, batch.b_count, _inputs(b, t, batch.b_stride)),
    ]
    results, first_result = results_of(template, t, product.shape), first * batch.results(t)
    whole = (a.whole_outer, b.whole_outer, a.whole_k, b.whole_k, output.pitch)
    for operand, *_, matrices in inputs:
        operand.whole_outer = matrices.pitch if operand.k_down else operand.outer
        operand.whole_k = operand.k if operand.k_down else matrices.pitch
    output.whole_m, output.pitch = product.shape[0], results.pitch
    if summed > 1:
        batch = evolve(batch, atomic=ATOMIC_ADD)

    for index in range(count):
        for operand, other, start, own, matrices in inputs:
            chosen = _partner(index, _axes(t, operand.name), _axes(t, other.name), count // own)
            source = start + matrices.offset(first * own + chosen)
            if not index or source != operand.source:
                product.set_operand(operand.name, source, operand.k_down)
        if bias is not None:
            row = first_result + (index if template.config.isBiasBatch else 0)
            product.bias = bias + row * product.shape[1]
        product.restart()
        at = dst + results.offset(first_result + index // summed)
        product.iterate_all(at, batch.atomic, batch.sequential, batch.accumulate)

    for operand, _, start, *_ in inputs:
        product.set_operand(operand.name, start, operand.k_down)
    product.bias = bias
    product.set_whole(*whole)
