"""`ascendsim.load_operator`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ascendsim.chips import Chip
from ascendsim.diagnostics.wording import nearest
from ascendsim.frontends.cpp.module import FilePath, as_paths, options_of
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.operators import toolkit
from ascendsim.frontends.operators.calls import Call
from ascendsim.frontends.operators.definition import Port, read_definition
from ascendsim.frontends.operators.hosts import ChosenTiling, Host
from ascendsim.frontends.operators.kernel_builds import KernelBuilds, OperatorKernel
from ascendsim.frontends.operators.project import Project, snake_case
from ascendsim.frontends.operators.tiling_structs import TilingStructs
from ascendsim.host.empties import empty
from ascendsim.host.launching import launch
from ascendsim.host.options import switch, whole_number
from ascendsim.host.tensor_lists import TensorList
from ascendsim.host.tensors import is_torch_tensor, to_torch
from ascendsim.memory.dtypes import U8, U32, U64, Array
from ascendsim.report.result import Result

_CHOSEN_BY_TILING = ("block_dim", "tiling_key")
# An output whose shape the kernel computes has a record of its rank and up to eight sizes.
_SHAPE_WORDS, _WIDE_SIZES = 9, 1 << 31


def load_operator(
    folder: FilePath,
    *,
    include: FilePath | Iterable[FilePath] = (),
    define: Mapping[str, object] | None = None,
    name: str | None = None,
    auto_sync: bool | None = None,
) -> "Operator":
    """Build the host code of an operator project: a folder with `op_host/` and `op_kernel/`.

    include: more folders to search for headers.
    define: macros, for host and kernel code alike.
    name: which operator, if the folder defines several.
    auto_sync: the kernel compiler's option. By default it is as the project's build sets it.
    """
    project = Project(Path(folder))
    options = options_of(as_paths(include), define)
    return Operator(project, host_of(project, options), options, name, auto_sync)


def host_of(project: Project, options: Options) -> Host:
    host_options = toolkit.host_options(options, [project.host_folder, *project.shared_includes])
    return Host(project.host_sources(), host_options, project.borrowed_sources())


class Prepared(NamedTuple):
    """A call that has been tiled and compiled."""

    call: Call
    tiling: ChosenTiling
    kernel: OperatorKernel
    chip: Chip


class Operator:
    """An operator project whose host code is built. Get one from `load_operator`."""

    def __init__(
        self,
        project: Project,
        host: Host,
        options: Options,
        name: str | None,
        auto_sync: bool | None,
    ) -> None:
        description = host.describe()
        notes = _choose(project, description["operators"], name)
        self.name: str = notes["name"]
        self._host = host
        self._definition = read_definition(notes, description["functions"].get(self.name, {}))
        if "tile" not in self._definition.questions:
            defined = {each["name"] for each in description["operators"]}
            strays = sorted(description["functions"].keys() - defined)
            raise ValueError(
                f"{self.name} has no tiling function for Atlas A2: nothing in "
                f"{project.host_folder} calls SetTiling or IMPL_OP_OPTILING({self.name}).Tiling"
                + f"; it registers functions for {', '.join(strays)}, which it does not define"
                * bool(strays)
            )
        synced = (
            project.auto_sync(self.name) if auto_sync is None else switch("auto_sync", auto_sync)
        )
        self._builds = KernelBuilds(
            project, self._definition, TilingStructs(description), options, synced
        )

    def run(
        self,
        *inputs: Any,
        attributes: Mapping[str, Any] | None = None,
        outputs: Any = None,
        tiling: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> tuple[tuple[Any, ...], Result]:
        """Infer shapes, tile and launch. Returns the outputs, in order, and the result.

        inputs: in the definition's order. `None` is an absent optional one, and a dynamic one is
            a list of arrays. Numbers, or a list of them, take the type that the definition lists.
        attributes: by name. Those left out have their defaults.
        outputs: arrays to write, with `None` for each that is to be inferred.
        tiling: what to use in place of the tiling function's choices: fields of its struct, such as
            "tile" or "cube.baseM", and "block_dim" and "tiling_key".
        options: those of `launch`, but for `block_dim` and `tiling_key`.
        """
        __tracebackhide__ = True
        self._check_options(options)
        chip = Chip.load(options.pop("chip", None))
        prepared = self._prepare(inputs, outputs, attributes or {}, chip)
        if tiling is not None:
            prepared = self._overridden(prepared, tiling)
        made, result = self._launch(prepared, options)
        if any(map(_has_tensors, inputs)):
            made = [list(map(to_torch, arrays)) for arrays in made]
        named = zip(self._definition.outputs, made, strict=True)
        return tuple(arrays if port.dynamic else arrays[0] for port, arrays in named), result

    def _prepare(
        self, inputs: Sequence[Any], outputs: Any, attributes: Mapping[str, Any], chip: Chip
    ) -> Prepared:
        call = Call(self._definition, self._host, chip, inputs, outputs, attributes)
        tiling = self._host.tile(call.request(), chip)
        kernel = self._builds.kernel_for(call, tiling.key)
        if tiling.block_dim > chip.aic_count and kernel.uses_cube(tiling.key):
            # What `GetCoreNum` counts depends on the kernel's type, which only now is known.
            tiling = self._host.tile(call.request(), chip, for_cube=True)
            kernel = self._builds.kernel_for(call, tiling.key)
        return Prepared(call, tiling, kernel, chip)

    def _overridden(self, prepared: Prepared, given: Mapping[str, Any]) -> Prepared:
        if not (isinstance(given, Mapping) and all(isinstance(name, str) for name in given)):
            raise TypeError(f'`tiling` must be a dict, such as {{"tile": 1024}}; got {given!r}')
        call, chosen, kernel, chip = prepared
        fields = dict(given)
        block_dim = whole_number("block_dim", fields.pop("block_dim", chosen.block_dim), 1)
        key = whole_number("tiling_key", fields.pop("tiling_key", chosen.key), 0)
        if key != chosen.key:
            kernel = self._builds.kernel_for(call, key)
        data = kernel.with_fields(chosen.data, fields)
        return Prepared(
            call, ChosenTiling(key, block_dim, chosen.workspace_bytes, data), kernel, chip
        )

    def _launch(self, prepared: Prepared, options: dict[str, Any]) -> tuple[list[Any], Result]:
        """Also gives the list of arrays of each output."""
        __tracebackhide__ = True
        call, tiling, kernel, chip = prepared
        call.fill_outputs()
        ports = self._definition.inputs + self._definition.outputs
        packed = _Packed()
        arguments = [
            _argument(port, list(map(packed.of, arrays)))
            for port, arrays in zip(ports, [*call.inputs, *call.outputs], strict=True)
        ]
        computed = [i for i, port in enumerate(self._definition.outputs) if port.computed_shape]
        shapes = np.zeros((len(computed), _SHAPE_WORDS), U64)
        workspace = empty(tiling.workspace_bytes, U8, scratch=True)
        arguments += [*[shapes] * bool(computed), workspace, kernel.padded(tiling.data)]
        if isinstance(options.get("l2"), list | tuple):
            options["l2"] = [packed.standing_for(each) for each in options["l2"]]
        result = launch(
            kernel,
            *arguments,
            block_dim=tiling.block_dim,
            tiling_key=tiling.key,
            chip=chip,
            **options,
        )

        packed.write_back(array for arrays in call.outputs for array in arrays)
        made = list(call.outputs)
        for i, record in zip(computed, shapes, strict=True):
            made[i] = [_with_computed_shape(array, record) for array in made[i]]
        return made, result

    def _check_options(self, options: Mapping[str, Any]) -> None:
        for name in options:
            if name in _CHOSEN_BY_TILING:
                raise ValueError(
                    f"`{name}` is chosen by the tiling function of {self.name}; "
                    "override it with `tiling=`, or --tiling on the command line"
                )
            if any(name == each.name for each in self._definition.attributes):
                raise TypeError(f"`{name}` is an attribute: pass attributes={{{name!r}: ...}}")

    def __repr__(self) -> str:
        def listed(ports: Iterable[Port]) -> str:
            return ", ".join(
                port.name + "?" * port.optional + "..." * port.dynamic for port in ports
            )

        attributes = ", ".join(each.name for each in self._definition.attributes)
        inputs = "; ".join(filter(None, [listed(self._definition.inputs), attributes]))
        return f"<operator {self.name}({inputs}) -> {listed(self._definition.outputs)}>"


class _Packed:
    """Host code is shown no strides, so views are packed for the launch, as aclnn packs them."""

    def __init__(self) -> None:
        self._copies: dict[int, Array] = {}

    def of(self, array: Array) -> Array:
        if array.flags.c_contiguous:
            return array
        return self._copies.setdefault(id(array), array.copy())

    def standing_for(self, given: object) -> object:
        return self._copies.get(id(given), given)

    def write_back(self, outputs: Iterable[Array]) -> None:
        for array in outputs:
            if id(array) in self._copies:
                array[...] = self._copies[id(array)]


def defined_by(project: Project, defined: list[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """The notes of its own operators by name, without those of its neighbours."""
    own = {n["name"]: n for n in defined if Path(n["file"]).is_relative_to(project.folder)}
    if not own:
        raise ValueError(f"{project.host_folder} defines no operator: nothing there uses OP_ADD")
    return own


def _choose(project: Project, defined: list[dict[str, Any]], name: str | None) -> dict[str, Any]:
    own = defined_by(project, defined)
    if name is None and len(own) > 1:
        raise ValueError(
            f"{project.folder} defines {', '.join(own)}; choose one with `name=`, "
            "or as FOLDER:NAME on the command line"
        )
    for each, notes in own.items():
        if name in (None, each, snake_case(each)):
            return notes
    raise ValueError(f"{project.folder} defines no operator {name!r}; {nearest(name, own)}")


def _argument(port: Port, arrays: list[Array]) -> Any:
    if not arrays:
        return None
    return TensorList(arrays) if port.dynamic else arrays[0]


def _has_tensors(value: Any) -> bool:
    return any(map(is_torch_tensor, value if isinstance(value, list | tuple) else [value]))


def _with_computed_shape(array: Array, record: Array) -> Array:
    """`array` as it is if the kernel reported nothing, as when it was stopped."""
    rank = int(record[0]) % _WIDE_SIZES
    sizes = record[1 : 1 + rank]
    shape = (sizes if int(record[0]) & _WIDE_SIZES else sizes.astype(U32)).tolist()
    count = int(np.prod(shape, dtype=object))
    return array.reshape(-1)[:count].reshape(shape) if rank and count <= array.size else array
