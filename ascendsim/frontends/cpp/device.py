"""Builds device code: an executable for each kind of core that its kernels need."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from attrs import frozen

from ascendsim.frontends.cpp import cache, headers, toolchain
from ascendsim.frontends.cpp.debug_info import Line
from ascendsim.frontends.cpp.instrumentation import Lines, instrumented
from ascendsim.frontends.cpp.ir import SYMBOL, Linkage, Unit
from ascendsim.frontends.cpp.kernels import KernelInfo, kernels_of
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.cpp.source import Pass, Source

_CODE = ["-S", "-emit-llvm", "-g", "-fno-discard-value-names", "-ftrivial-auto-var-init=zero"]
_CODE += ["-fno-delete-null-pointer-checks", "-fno-register-global-dtors-with-atexit", "-o", "-"]
_CODE += ["-fno-c++-static-destructors", "-fsanitize=array-bounds"]


@frozen
class Image:
    """What one kind of core runs."""

    executable: Path
    kernels: tuple[KernelInfo, ...]
    lines: tuple[Line, ...]  # the first is number 1


@frozen
class DeviceBuild:
    images: Mapping[str, Image]  # by "aic" and "aiv"
    # Whether the sources ask which kind of core they are on.
    tests_core: bool
    wanted: str | None  # the symbol of the instance that was asked for

    @property
    def kernels(self) -> list[KernelInfo]:
        found = {each.symbol: each for image in self.images.values() for each in image.kernels}
        return list(found.values())

    def type_of(self, symbol: str, tiling_key: int) -> str:
        """As declared; or else from the kinds of instruction that the kernel has."""
        uses: set[str] = set()
        for core, image in self.images.items():
            for kernel in image.kernels:
                if kernel.symbol == symbol:
                    if declared := kernel.types.get(tiling_key) or kernel.types.get(None):
                        return declared
                    uses |= kernel.uses & {core, "sync"}
        if "aic" not in uses:
            return "MIX_AIV_1_0" if "sync" in uses else "AIV_ONLY"
        if "aiv" in uses or (self.tests_core and "sync" in uses):
            return "MIX_AIC_1_2"
        return "MIX_AIC_1_0" if "sync" in uses else "AIC_ONLY"


def build_device(paths: Sequence[Path], options: Options, wanted: str | None = None) -> DeviceBuild:
    """`wanted` names an instance of a kernel template, such as "histogram<16>"."""
    key = cache.digest(
        "device", paths, options, wanted, toolchain.identity(), headers.include_folder()
    )
    return cache.remembered(key, lambda: _build(paths, options, wanted))


def _build(
    paths: Sequence[Path], options: Options, wanted: str | None
) -> tuple[DeviceBuild, Iterable[str], Iterable[Path]]:
    ending = f'\n# 1 "<{wanted}>"\nauto* ascendsim_wanted = &{wanted};\n' if wanted else ""
    cores: tuple[Pass, ...] = ("aiv", "aic")
    sources = {core: [Source(path, core, options, ending) for path in paths] for core in cores}
    texts = [[source.own_text for source in sources[core]] for core in cores]
    tests_core = texts[0] != texts[1] or any("g_coreType" in text for text in texts[0])
    declared = {kind for each in sources.values() for s in each for kind in s.kernel_types}

    compiled = {}
    if declared - {"AIC_ONLY", "MIX_AIC_1_0"} or not declared:
        compiled["aiv"] = _Compiled(sources["aiv"])
    if "aiv" not in compiled or compiled["aiv"].may_need_cube(tests_core):
        compiled["aic"] = _Compiled(sources["aic"])
    images = {core: each.image() for core, each in compiled.items()}
    build = DeviceBuild(images, tests_core, next(iter(compiled.values())).wanted())
    inputs = {file for each in sources.values() for source in each for file in source.inputs()}
    return build, inputs, [image.executable for image in images.values()]


class _Compiled:
    """One pass over the sources."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._units = [Unit(source.compile(*_CODE)) for source in sources]
        self._linkage = Linkage(self._units)
        self._kernels = [each for unit in self._units for each in kernels_of(unit, self._linkage)]

    def may_need_cube(self, tests_core: bool) -> bool:
        return not self._kernels or any(
            any("AIC" in kind for kind in kernel.types.values())
            or (None not in kernel.types and (tests_core or "aic" in kernel.uses))
            for _, kernel in self._kernels
        )

    def wanted(self) -> str | None:
        variable = self._units[-1].symbols.get("@ascendsim_wanted")
        found = variable and re.search(rf"global ptr ({SYMBOL})", variable.text)
        return found[1] if found else None

    def image(self) -> Image:
        needed = self._linkage.reached(symbol for symbol, _ in self._kernels)
        # One variable's constructor may read another.
        while not needed.issuperset(initialisers := self._linkage.initialisers(needed)):
            needed |= self._linkage.reached(initialisers)
        lines = Lines()
        texts = [
            instrumented(
                unit,
                [each for each in unit.symbols.values() if each in needed],
                [each for each in initialisers if each.unit is unit],
                [
                    (number, kernel.symbol, kernel.invoker)
                    for number, (symbol, kernel) in enumerate(self._kernels)
                    if symbol.unit is unit
                ],
                lines,
            )
            for unit in self._units
        ]
        runtime = toolchain.runtime("core")

        def link(folder: Path) -> None:
            objects = [folder / f"{number}.o" for number in range(len(texts))]
            for text, path in zip(texts, objects, strict=True):
                toolchain.clang(["-x", "ir", "-O0", "-c", "-", "-o", path], text)
            toolchain.link([*objects, *runtime], folder / "core")
            for path in objects:
                path.unlink()

        executable = cache.folder("builds", cache.digest(texts, runtime), link) / "core"
        return Image(executable, tuple(kernel for _, kernel in self._kernels), tuple(lines.numbers))
