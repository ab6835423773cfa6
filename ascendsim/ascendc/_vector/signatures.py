"""The argument lists that whole families of element-wise calls share."""

import inspect
from collections.abc import Callable
from typing import Any, Protocol, TypeVar, cast

from ascendsim.ascendc._tensors.tensors import LocalTensor, pointer_of
from ascendsim.ascendc._vector.forms import Intrinsic, Mask, binary_strides, lower, unary_strides
from ascendsim.ascendc._vector.params import BinaryParams, UnaryParams
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import F32, S32, U16, U32, Int, Scalar, type_name
from ascendsim.prototypes import cpp

F = TypeVar("F", bound=Callable[..., None])

_FORMS = "After the operands come `count`, or `mask`, `repeatTime` and `repeatParams`."


class Binary(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: Mask | None = None,
        repeatTime: Int | None = None,
        repeatParams: BinaryParams | None = None,
        *,
        mask: Mask | None = None,
        isSetMask: bool = True,
    ) -> None: ...


class WithScalar(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        scalarValue: Scalar,
        count: Mask | None = None,
        repeatTime: Int | None = None,
        repeatParams: UnaryParams | None = None,
        *,
        mask: Mask | None = None,
        isSetMask: bool = True,
    ) -> None: ...


class Unary(Protocol):
    def __call__(
        self,
        dst: LocalTensor,
        src: LocalTensor,
        count: Mask | None = None,
        repeatTime: Int | None = None,
        repeatParams: UnaryParams | None = None,
        *,
        mask: Mask | None = None,
        isSetMask: bool = True,
    ) -> None: ...


def binary(name: str, intrinsic: Intrinsic) -> Binary:
    return _binary(name, intrinsic, _doc_of(intrinsic), _mixes_types(intrinsic))


def _binary(
    name: str, intrinsic: Intrinsic, doc: str, mixed: bool, counts_halfwords: bool = False
) -> Binary:
    def call(
        dst: LocalTensor,
        src0: LocalTensor,
        src1: LocalTensor,
        count: Mask | None = None,
        repeatTime: Int | None = None,
        repeatParams: BinaryParams | None = None,
        *,
        mask: Mask | None = None,
        isSetMask: bool = True,
    ) -> None:
        operands = [
            pointer_of(name, "dst", dst),
            pointer_of(name, "src0", src0),
            pointer_of(name, "src1", src1),
        ]
        if counts_halfwords and repeatTime is None:
            operands = [at.cast(U16) if at.dtype in (S32, U32, F32) else at for at in operands]
        form = count, mask, repeatTime, repeatParams
        lower(name, intrinsic, operands, binary_strides, form, isSetMask)

    types, src = ("T, U", "U") if mixed else ("T", "T")
    tensors = f"LocalTensor<T> dst, LocalTensor<{src}> src0, LocalTensor<{src}> src1"
    return _publish(call, name, doc, _prototypes(types, tensors, "BinaryRepeatParams repeatParams"))


def bitwise(name: str, intrinsic: Intrinsic) -> Binary:
    note = "The count form also takes 32-bit tensors, but still counts 16-bit lanes."
    doc = _doc_of(intrinsic).replace("\n", f" {note}\n", 1)
    return _binary(name, intrinsic, doc, mixed=False, counts_halfwords=True)


def narrowing(name: str, summary: str, *choices: Intrinsic) -> Binary:
    """A call whose source and destination types choose among several intrinsics."""
    intrinsics = {
        pair: each for each in choices for pair in internal.OPERATIONS[each.__name__].pairs
    }
    legal = ", ".join(f"{type_name(src)} to {type_name(dst)}" for src, dst in intrinsics)

    def by_types(dst: Pointer, src0: Pointer, *rest: Any) -> None:
        if (src0.dtype, dst.dtype) not in intrinsics:
            pair = f"{type_name(src0.dtype)} to {type_name(dst.dtype)}"
            raise Fault("illegal-instruction", f"{name} cannot go from {pair}", f"use {legal}")
        intrinsics[src0.dtype, dst.dtype](dst, src0, *rest)

    return _binary(name, by_types, f"{summary}\n\nPipe: V. Types: {legal}.", mixed=True)


def with_scalar(name: str, intrinsic: Intrinsic, keeps_count: bool = True) -> WithScalar:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        scalarValue: Scalar,
        count: Mask | None = None,
        repeatTime: Int | None = None,
        repeatParams: UnaryParams | None = None,
        *,
        mask: Mask | None = None,
        isSetMask: bool = True,
    ) -> None:
        operands = pointer_of(name, "dst", dst), pointer_of(name, "src", src), scalarValue
        form = count, mask, repeatTime, repeatParams
        lower(name, intrinsic, operands, unary_strides, form, isSetMask, keeps_count=keeps_count)

    doc = _doc_of(intrinsic).replace("scalar", "scalarValue")
    prototypes = scalar_prototypes(keeps_count, _mixes_types(intrinsic))
    return _publish(call, name, doc, prototypes, scalar="scalarValue")


def unary(name: str, intrinsic: Intrinsic) -> Unary:
    def call(
        dst: LocalTensor,
        src: LocalTensor,
        count: Mask | None = None,
        repeatTime: Int | None = None,
        repeatParams: UnaryParams | None = None,
        *,
        mask: Mask | None = None,
        isSetMask: bool = True,
    ) -> None:
        operands = pointer_of(name, "dst", dst), pointer_of(name, "src", src)
        form = count, mask, repeatTime, repeatParams
        lower(name, intrinsic, operands, unary_strides, form, isSetMask)

    tensors = "LocalTensor<T> dst, LocalTensor<T> src"
    prototypes = _prototypes("T", tensors, "UnaryRepeatParams repeatParams")
    return _publish(call, name, _doc_of(intrinsic), prototypes)


def scalar_prototypes(keeps_count: bool = True, mixed: bool = False, last: str = "") -> list[str]:
    """Where one type suffices, a caller may still name the scalar's as a second."""
    operands = "LocalTensor<T> dst, LocalTensor<{}> src, PrimT<{}> scalarValue"
    forms = [("T, U", "U", "U")] if mixed else [("T", "T", "T"), ("T, U", "T", "U")]
    return [
        text
        for types, src, scalar in forms
        for text in _prototypes(
            types,
            operands.format(src, scalar),
            f"UnaryRepeatParams repeatParams{last}",
            keeps_count,
        )
    ]


def _prototypes(types: str, operands: str, params: str, keeps_count: bool = False) -> list[str]:
    switched = f"{types}, bool isSetMask = true"
    return [
        f"<{switched}>({operands}, Mask mask, uint8_t repeatTime, {params})",
        f"<{switched if keeps_count else types}>({operands}, int32_t count)",
    ]


def _mixes_types(intrinsic: Intrinsic) -> bool:
    return any(src != dst for src, dst in internal.OPERATIONS[intrinsic.__name__].pairs)


def _doc_of(intrinsic: Intrinsic) -> str:
    return inspect.getdoc(intrinsic) or ""


def _publish(function: F, name: str, doc: str, prototypes: list[str], **synonyms: str) -> F:
    """Make `function` the Ascend C call `name`, with `doc` and a word on the forms."""
    description, _, last_line = doc.rpartition("\n\n")
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{description}\n\n{_FORMS}\n\n{last_line}"
    return cast(F, cpp(*prototypes)(internal.api("aiv", **synonyms)(function)))
