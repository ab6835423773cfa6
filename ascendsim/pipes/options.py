"""Kernel types and launch options."""

from typing import Literal

from attrs import frozen


@frozen
class KernelType:
    """How many cores of each kind a block starts, and whether cross-core flags work."""

    name: str
    aics: int
    aivs: int
    syncs: bool = True

    @property
    def is_mixed(self) -> bool:
        return bool(self.aics and self.aivs)


KERNEL_TYPES = {
    kind.name: kind
    for kind in (
        KernelType("AIV_ONLY", 0, 1, syncs=False),
        KernelType("AIC_ONLY", 1, 0, syncs=False),
        KernelType("MIX_AIV_1_0", 0, 1),
        KernelType("MIX_AIC_1_0", 1, 0),
        KernelType("MIX_AIC_1_1", 1, 1),
        KernelType("MIX_AIC_1_2", 1, 2),
    )
}


@frozen(kw_only=True)
class Options:
    """The options of `ascendsim.launch`, which documents and checks them."""

    block_dim: int
    check: Literal["raise", "report", "off"]
    suppress: frozenset[str]
    data: bool
    trace: bool
    strict: bool
    start: Literal["first", "repeat"]
    jitter_seed: int | None
    max_instructions: int
    tiling_key: int
