"""Host sources for other chips that lie among Atlas A2's.

They often need a toolkit library that only those chips use. A2's tiling may name their functions,
on a branch that it never takes.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ascendsim.frontends.operators.project import OTHER_CHIP, code_in
from ascendsim.frontends.operators.toolkit import folder_of

# As mangled: a function or a class's table, outside the standard library and its runtime.
_OWN_SYMBOL = re.compile(rb"_Z(?:T[VI])?N?K?\d++(?!__)\w+")
_TRAP = """
extern "C" int puts(const char*);
extern "C" void exit(int);
extern "C" void trap() {
    const unsigned char why[] = {%s, 0};
    puts(reinterpret_cast<const char*>(why));
    exit(1);
}
"""


def is_for_another_chip(source: Path) -> bool:
    includes = re.findall(r'#\s*include\s*"([^"]*)"', code_in(source))
    return bool(re.search(rf"_{OTHER_CHIP}$", source.stem)) or any(
        re.search(rf"op_kernel/{OTHER_CHIP}/", header) for header in includes
    )


def traps_for(objects: Sequence[Path], left_out: Sequence[Path]) -> Path:
    """A source that defines whatever the objects lack, as a function that says why it is absent."""
    symbols = {name for path in objects for name in _OWN_SYMBOL.findall(path.read_bytes())}
    why = "it calls a function that is missing; left out, as for another chip: "
    why += ", ".join(path.name for path in left_out)
    text = _TRAP % ", ".join(map(str, os.fsencode(why))) + "".join(
        f'extern "C" [[gnu::weak, gnu::alias("trap")]] void {name.decode()}();\n'
        for name in sorted(symbols)
    )
    return folder_of({"traps.cpp": text}) / "traps.cpp"
