"""What a scalar load gives when `data=False` leaves its value unknown."""

from typing import Any, NoReturn

from ascendsim.diagnostics import Location


class UnknownValueError(ValueError):
    """A placeholder was used where its value matters."""


class Placeholder:
    """Survives arithmetic and stores, and refuses to decide anything."""

    __slots__ = ("_loaded_at",)
    __array_priority__ = 1

    def __init__(self, loaded_at: Location) -> None:
        self._loaded_at = loaded_at

    def _unknown(self, *_: Any) -> "Placeholder":
        return self

    def _refuse(self) -> NoReturn:
        raise UnknownValueError(
            f"the value loaded at {self._loaded_at} is unknown with data=False, so it cannot be "
            "a branch condition, an address or a count; launch with data=True, or pass the "
            "value from the host"
        )

    def __array_ufunc__(self, *_: Any, **__: Any) -> "Placeholder":
        return self

    def __divmod__(self, _: Any) -> tuple["Placeholder", "Placeholder"]:
        return self, self

    __rdivmod__ = __divmod__

    def __float__(self) -> float:
        """For `math` functions. NaN goes on through them, and cannot become an integer."""
        return float("nan")

    def __hash__(self) -> int:
        return 0

    def __repr__(self) -> str:
        return "<unknown with data=False>"

    def __format__(self, spec: str) -> str:
        return repr(self)

    __bool__ = __index__ = __int__ = _refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __pow__ = __rpow__ = _unknown
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _unknown
    __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = __invert__ = _unknown
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = _unknown
    __neg__ = __pos__ = __abs__ = __round__ = __floor__ = __ceil__ = __trunc__ = _unknown
    __lt__ = __le__ = __gt__ = __ge__ = _unknown
    __eq__ = __ne__ = _unknown  # type: ignore[assignment]
