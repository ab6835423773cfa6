"""The notation for overloads: C++ without the name, and without `const` and `&` on inputs.

    <T, bool isSetMask = true>(LocalTensor<T> dst, [LocalTensor<uint8_t> tmp], Mask mask) -> int

- A bare name among the template parameters is a type.
- `[a]` and `[a, b]` are optional, so they stand for the overloads with and without them.
- `Mask mask` stands for two: `uint64_t mask` and `uint64_t mask[2]`.
- `uint32_t shape[dim]` is an array, of which Python gets `dim` items.
- A pointer names its memory, as in `__ubuf__ T* dst`. `auto` is any type.
- `T& name` is an output.
- `-> true` and `-> 0` are results that never vary.
- Python gets each value by its name, but not one whose name starts with `_`. It gets a type if it
  has a parameter of that name. A closing `=> (a, name=b, dtype<T>)` spells the call out instead.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, product

from attrs import evolve, frozen

_DECLARATOR = re.compile(
    r"(?P<type>.*?)\s*(?P<output>&?)\s*\b(?P<name>[A-Za-z_]\w*)"
    r"(?:\[(?P<extent>[^\]]+)\])?(?:\s*=\s*(?P<default>.+))?"
)
_ENDING = re.compile(r"(?:->\s*(?P<result>.+?))?\s*(?:=>\s*\((?P<arguments>.*)\))?")
_KEYWORD = re.compile(r"(?:(\w+)\s*=(?!=)\s*)?(.+)")
_BRACKET = re.compile(r" (?:[<>]=?|<<|>>) |->|[<>()\[\]{},]")  # a spaced `<` is an operator


@frozen
class Parameter:
    type: str  # "typename" for a type
    name: str
    default: str | None = None
    extent: str | None = None
    is_reference: bool = False

    @property
    def is_type(self) -> bool:
        return self.type == "typename"

    @property
    def is_dropped(self) -> bool:
        return self.name.startswith("_")

    @property
    def is_output(self) -> bool:
        return self.is_reference and not self.type.startswith("const ")

    @property
    def base_type(self) -> str:
        """The type's own name, without qualifiers, namespace or template arguments."""
        return self.type.partition("<")[0].split()[-1].rpartition("::")[2]


@frozen
class Prototype:
    template: tuple[Parameter, ...]
    parameters: tuple[Parameter, ...]
    result: str
    # The keyword, if any, and the C++ expression of each argument, where those are spelt out.
    arguments: tuple[tuple[str | None, str], ...] | None

    def is_deduced(self, parameter: Parameter) -> bool:
        """Whether the arguments of a call settle this template parameter."""
        types = (re.sub(r"PrimT<\w+>", "", each.type) for each in self.parameters)
        return any(re.search(rf"\b{parameter.name}\b", text) for text in types)


@cache
def parse(text: str) -> tuple[Prototype, ...]:
    """The overloads that `text` stands for."""
    try:
        template, rest = _enclosed(" ".join(text.split()), "<")
        parameters, rest = _enclosed(rest, "(")
        ending = _matched(_ENDING, rest)
        arguments = None
        if ending["arguments"] is not None:
            spelt = [_matched(_KEYWORD, item) for item in split(ending["arguments"])]
            arguments = tuple((each[1], each[2]) for each in spelt)
        head = tuple(_parameter(item) for item in split(template))
        result = ending["result"] or "void"
        return tuple(Prototype(head, form, result, arguments) for form in _forms(parameters))
    except ValueError as error:
        raise ValueError(f"cannot read the prototype {text!r}: {error}") from None


def split(text: str) -> list[str]:
    """The items between the commas that are outside all brackets."""
    cuts = [at for at, mark, depth in _nesting(text) if mark == "," and not depth]
    spans = zip([-1, *cuts], [*cuts, len(text)], strict=True)
    return [item for start, stop in spans if (item := text[start + 1 : stop].strip())]


def _nesting(text: str) -> Iterator[tuple[int, str, int]]:
    """Each bracket and comma: its position, itself, and the depth after it."""
    depth = 0
    for match in _BRACKET.finditer(text):
        depth += (match[0] in "<([{") - (match[0] in ">)]}")
        yield match.start(), match[0], depth


def _enclosed(text: str, opening: str) -> tuple[str, str]:
    """What the brackets at the start of `text` hold, and what follows them."""
    if not text.startswith(opening):
        return "", text
    for at, _, depth in _nesting(text):
        if not depth:
            return text[1:at], text[at + 1 :].strip()
    raise ValueError(f"`{opening}` is never closed")


def _matched(pattern: re.Pattern[str], text: str) -> re.Match[str]:
    if match := pattern.fullmatch(text):
        return match
    raise ValueError(f"`{text}` is out of place")


def _parameter(text: str) -> Parameter:
    found = _matched(_DECLARATOR, text)
    kind = "typename" if found["type"] in ("", "class") else found["type"]
    return Parameter(kind, found["name"], found["default"], found["extent"], bool(found["output"]))


def _forms(text: str) -> list[tuple[Parameter, ...]]:
    return [tuple(chain(*choice)) for choice in product(*map(_choices, split(text)))]


def _choices(item: str) -> list[tuple[Parameter, ...]]:
    if item.startswith("["):
        return [*_forms(item[1:-1]), ()]
    parameter = _parameter(item)
    if parameter.type != "Mask":
        return [(parameter,)]
    return [(evolve(parameter, type="uint64_t", extent=extent),) for extent in (None, "2")]
