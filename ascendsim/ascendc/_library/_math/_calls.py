"""Makes an Ascend C call, with the vendor's overloads, out of a formula."""

import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

from ascendsim.ascendc._library._math._recipes import Formula, Recipe, constant
from ascendsim.cce import _internal as internal
from ascendsim.memory.dtypes import F32, type_name
from ascendsim.prototypes import overloads
from ascendsim.prototypes.notation import parse

Call: TypeAlias = Callable[..., Any]

TEMPLATE = "<T, bool isReuseSource = false>"
SCRATCH = "[LocalTensor<uint8_t> sharedTmpBuffer]"
COUNT = "uint32_t calCount"
ONE_SOURCE = "LocalTensor<T> dstTensor, LocalTensor<T> srcTensor"
_USUAL = f"{ONE_SOURCE}, {SCRATCH}, [{COUNT}]"


def elementwise(
    parameters: str = _USUAL, template: str = TEMPLATE, extends: Call | None = None, **manners: Any
) -> Callable[[Formula], Call]:
    """The call takes the formula's name and docstring. `manners` are those of a `Recipe`.

    The formula gets the sources, then the scalars, then the template's options other than
    `isReuseSource`.
    """
    prototype = f"{template}({parameters})"
    fullest = parse(prototype)[0]
    tensors = [each.name for each in fullest.parameters if each.type == "LocalTensor<T>"]
    scalars = [each.name for each in fullest.parameters if each.type in ("PrimT<T>", "float")]
    (count,) = (each.name for each in fullest.parameters if each.type == "uint32_t")
    options = [each.name for each in fullest.template[1:] if each.name != "isReuseSource"]
    names = [each.name for each in fullest.parameters]

    def decorate(formula: Formula) -> Call:
        recipe = Recipe(formula.__name__, formula, **manners)

        def call(*args: Any, **given: Any) -> None:
            given.update(zip(names, args, strict=False))
            constants = [constant(given[name], F32) for name in scalars]
            constants += [bool(given.get(name)) for name in options]
            recipe.run(
                {name: given[name] for name in tensors},
                given.get(count),
                given.get("sharedTmpBuffer"),
                tuple(constants),
                given.get("isReuseSource", False),
            )

        types = ", ".join(map(type_name, recipe.types))
        call.__name__ = call.__qualname__ = recipe.call
        call.__doc__ = f"{inspect.getdoc(formula)}\n\nPipe: V. Types: {types}."
        vars(call)["__signature__"] = _signature(prototype)
        return overloads(prototype, extends=extends)(internal.api("aiv")(call))

    return decorate


def _signature(prototype: str) -> inspect.Signature:
    """From the first parameter that an overload leaves out, all have a default."""
    forms, Parameter = parse(prototype), inspect.Parameter
    parameters = []
    for place, each in enumerate(forms[0].parameters):
        is_fixed = all(form.parameters[place : place + 1] == (each,) for form in forms)
        default = Parameter.empty if is_fixed else None
        parameters.append(Parameter(each.name, Parameter.POSITIONAL_OR_KEYWORD, default=default))
    options = forms[0].template[1:]
    parameters += [Parameter(each.name, Parameter.KEYWORD_ONLY, default=False) for each in options]
    return inspect.Signature(parameters)
