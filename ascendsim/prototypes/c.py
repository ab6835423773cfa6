"""Annotations that give the field of a struct its C type."""

from typing import Annotated, SupportsFloat, SupportsIndex, TypeAlias

int8: TypeAlias = Annotated[SupportsIndex, "int8_t"]
int16: TypeAlias = Annotated[SupportsIndex, "int16_t"]
int32: TypeAlias = Annotated[SupportsIndex, "int32_t"]
int64: TypeAlias = Annotated[SupportsIndex, "int64_t"]
uint8: TypeAlias = Annotated[SupportsIndex, "uint8_t"]
uint16: TypeAlias = Annotated[SupportsIndex, "uint16_t"]
uint32: TypeAlias = Annotated[SupportsIndex, "uint32_t"]
uint64: TypeAlias = Annotated[SupportsIndex, "uint64_t"]
half: TypeAlias = Annotated[SupportsFloat, "half"]
float32: TypeAlias = Annotated[SupportsFloat, "float"]

# For fields that the library computes with, such as a tiling's.
plain_int32: TypeAlias = Annotated[int, "int32_t"]
plain_uint32: TypeAlias = Annotated[int, "uint32_t"]
plain_float32: TypeAlias = Annotated[float, "float"]
