"""pyasc's types and numbers. What is known only at run time follows C's rules, not Python's."""

import math
import operator
import re
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

import numpy as np

from ascendsim.diagnostics import Fault
from ascendsim.memory.dtypes import DType, element_type

T = TypeVar("T")


class DataType:
    """An element type, by its NumPy name."""

    def __init__(self, name: str) -> None:
        match = re.fullmatch(r"(int|uint|float)(\d+)", name)
        self.name, self._kind = name, match and match[1]
        self.bitwidth = int(match[2]) if match else None

    @property
    def _native(self) -> DType:
        return element_type(self.name)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DataType) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __repr__(self) -> str:
        return self.name

    def is_signed(self) -> bool:
        return self._kind == "int"

    def is_unsigned(self) -> bool:
        return self._kind == "uint"

    def is_int(self) -> bool:
        return self._kind in ("int", "uint")

    def is_float(self) -> bool:
        return self._kind == "float"

    def is_numeric(self) -> bool:
        return self._kind is not None

    def is_void(self) -> bool:
        return self.name == "void"

    def sizeof(self) -> int:
        return self._native.itemsize

    def _convert(self, value: Any) -> int | float:
        """`value` as C converts it to this type."""
        if self._kind == "float" or self.bitwidth is None:
            with np.errstate(over="ignore"):
                return float(self._native.type(value))
        if type(value) is not int:
            value = int(value) if math.isfinite(value) else 0
        span = 1 << self.bitwidth
        lowest = -span // 2 if self._kind == "int" and span > 2 else 0
        return int((value - lowest) % span + lowest)


_NAMES = "void int1 int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
_ALIASES = {"bit": "int1", "bool_": "int8", "int_": "int32"}
_ALIASES |= {"half": "float16", "float_": "float32", "double": "float64"}
TYPES = {name: DataType(name) for name in _NAMES.split()}
TYPES |= {alias: TYPES[name] for alias, name in _ALIASES.items()}
INT32, INT64, UINT64, FLOAT32 = (TYPES[name] for name in ("int32", "int64", "uint64", "float32"))

_BY_NUMPY_TYPE: dict[DType, DataType] = {}


def data_type(dtype: DType) -> DataType:
    if dtype not in _BY_NUMPY_TYPE:
        _BY_NUMPY_TYPE[dtype] = TYPES.get(dtype.name) or DataType(dtype.name)
    return _BY_NUMPY_TYPE[dtype]


class ConstExpr(Generic[T]):
    """As an annotation, it marks a parameter that keeps Python's arithmetic."""

    def __init__(self, value: "T | ConstExpr[T]") -> None:
        self.value: T = self.unwrap(value)
        self._native = self.value

    @staticmethod
    def unwrap(value: Any) -> Any:
        return value.value if isinstance(value, ConstExpr) else value

    def __repr__(self) -> str:
        return str(self.value)


def _quotient(a: Any, b: Any) -> Any:
    if isinstance(a, float):
        with np.errstate(all="ignore"):
            return np.float64(a) / b
    if not b:
        raise Fault("trap", "integer division by zero", "test the divisor first")
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _remainder(a: int, b: int) -> Any:
    return a - b * _quotient(a, b)


def _ceiling(a: int, b: int) -> Any:
    return _quotient(a, b) + (a % b != 0 and (a < 0) == (b < 0))


def _arithmetic(formula: Callable[[Any, Any], Any], reflected: bool = False) -> Callable[..., Any]:
    def apply(self: "PlainValue", other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        a, b = self._native, self.dtype._convert(getattr(other, "_native", other))
        return PlainValue(formula(b, a) if reflected else formula(a, b), self.dtype)

    return apply


def _both_ways(formula: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], ...]:
    return _arithmetic(formula), _arithmetic(formula, reflected=True)


def _comparison(test: Callable[[Any, Any], bool]) -> Callable[..., Any]:
    def apply(self: "PlainValue", other: Any) -> Any:
        if not isinstance(other, _NUMBERS):
            return NotImplemented
        return test(self._native, self.dtype._convert(getattr(other, "_native", other)))

    return apply


class PlainValue:
    """A number known only at run time. An operation has the type of its first such operand.

    Integers wrap, and both `/` and `//` truncate toward zero. On floats, both divide.
    """

    __slots__ = ("_native", "dtype")
    __array_ufunc__ = None  # so that a NumPy scalar on the left defers to this

    def __init__(self, value: Any, dtype: DataType) -> None:
        self._native: Any = dtype._convert(value)
        self.dtype = dtype

    __add__, __radd__ = _both_ways(operator.add)
    __sub__, __rsub__ = _both_ways(operator.sub)
    __mul__, __rmul__ = _both_ways(operator.mul)
    __truediv__, __rtruediv__ = __floordiv__, __rfloordiv__ = _both_ways(_quotient)
    __mod__, __rmod__ = _both_ways(_remainder)
    __lshift__, __rlshift__ = _both_ways(lambda a, b: a << b % 64)
    __rshift__, __rrshift__ = _both_ways(lambda a, b: a >> b % 64)
    __and__, __rand__ = _both_ways(operator.and_)
    __or__, __ror__ = _both_ways(operator.or_)
    __xor__, __rxor__ = _both_ways(operator.xor)
    ceildiv = _arithmetic(_ceiling)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def cast(self, dtype: DataType) -> "PlainValue":
        return PlainValue(self._native, dtype)

    def logical_and(self, other: object) -> bool:
        return bool(self and other)

    def logical_or(self, other: object) -> bool:
        return bool(self or other)

    def __neg__(self) -> "PlainValue":
        return PlainValue(-self._native, self.dtype)

    def __pos__(self) -> "PlainValue":
        return self

    def __bool__(self) -> bool:
        return bool(self._native)

    def __index__(self) -> int:
        return operator.index(self._native)

    def __int__(self) -> int:
        return int(self._native)

    def __format__(self, spec: str) -> str:
        return format(self._native, spec)

    def __float__(self) -> float:
        return float(self._native)

    def __hash__(self) -> int:
        return hash(self._native)

    def __repr__(self) -> str:
        return repr(self._native)


_NUMBERS = (PlainValue, int, float, np.number)


def number(value: Any, dtype: DataType) -> PlainValue:
    return PlainValue(getattr(value, "_native", value), dtype)


def at_run_time(value: Any) -> Any:
    """A plain number as a kernel's variable holds it; anything else as it is."""
    if type(value) is int:
        return PlainValue(value, INT32)
    if type(value) is float:
        return PlainValue(value, FLOAT32)
    if isinstance(value, np.generic) and not isinstance(value, np.bool_):
        return PlainValue(value.item(), data_type(value.dtype))
    return value


class Array:
    """`asc.array`: a few numbers on the scalar unit's stack."""

    def __init__(self, dtype: DataType, values: Iterable[Any] | int, fill_value: Any = 0) -> None:
        given = [fill_value or 0] * values if isinstance(values, int) else values
        self.dtype, self._native = dtype, [number(each, dtype)._native for each in given]

    def __len__(self) -> int:
        return len(self._native)

    def _checked(self, index: Any) -> int:
        if not 0 <= index < len(self):
            message = f"index {index} is outside an array of {len(self)}"
            raise Fault("out-of-bounds", message, "indices run from 0, and none is negative")
        return operator.index(index)

    def __getitem__(self, index: Any) -> PlainValue:
        return PlainValue(self._native[self._checked(index)], self.dtype)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._native[self._checked(index)] = number(value, self.dtype)._native

    def __iter__(self) -> Any:
        return (PlainValue(each, self.dtype) for each in self._native)
