"""Adds to unoptimised device code the hooks of `runtime/core.cpp`.

They keep the line that each of the user's functions has reached, count its arithmetic, check
divisors and indices, and turn accesses through GM and UB pointers into scalar loads and stores.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import count

from ascendsim.frontends.cpp.debug_info import Line
from ascendsim.frontends.cpp.errors import is_ours
from ascendsim.frontends.cpp.ir import SYMBOL, Symbol, Unit

_HOOKS = """
declare void @ascendsim_register(i32, ptr, ptr)
declare ptr @ascendsim_enter(i32, ptr)
declare void @ascendsim_leave()
declare void @ascendsim_count(i32, i32, i32, i32)
declare void @ascendsim_integer(i32, i64, i64, i32, i1 zeroext)
declare void @ascendsim_divisor(i1 zeroext)
declare i64 @ascendsim_address(ptr)
declare ptr @ascendsim_load(ptr, i64, i64, i1 zeroext)
declare void @ascendsim_store(ptr, ptr, i64, i64)
declare ptr @ascendsim_memmove(ptr, ptr, i64)
declare ptr @ascendsim_memset(ptr, i32, i64)
"""
# The C and C++ libraries' functions that the runtime has its own of.
_REPLACED = {
    "@printf": "@ascendsim_printf",
    "@__assert_fail": "@ascendsim_assertion_failed",
    "@_ZSt9terminatev": "@ascendsim_terminate",
    "@__ubsan_handle_out_of_bounds": "@ascendsim_bad_index",
}
_DEBUGGING = re.compile(r",? !(?:dbg|[\w.]+) !\d+")
_INSTRUCTION = re.compile(r"  (?:(%\S+) = )?(\w+) (.*)")
_VALUE = rf"%\S+|{SYMBOL}|null|inttoptr \(.*\)|getelementptr .*\)"
_LOAD = re.compile(rf"(?:volatile )?(.+?), ptr ({_VALUE}), align (\d+)")
_STORE = re.compile(rf"(?:volatile )?((\w+|[<\[{{].*?[>\]}}]) .*), ptr ({_VALUE}), align (\d+)")
_ELEMENT = re.compile(rf"(?:\w+ )*.+?, ptr (%[^\s,]+|{SYMBOL})")
_BULK = re.compile(
    r"(?:void @llvm\.|(?:\w+ )*ptr @)(memcpy|memmove|memset)(?:\.\S*)?"
    rf"\(ptr (?:(?:align \d+|noundef) )*({_VALUE}), (\w+) (?:(?:align \d+|noundef) )*(.*), "
    r"i64 (?:noundef )?([^\s,)]+)(?:, i1 \w+)?\).*"
)
# The opcodes of each kind of work that `ascendsim_count` is told of.
_ALL, _FLOAT, _CONVERSION, _DIVISION = range(4)
_OPCODES = {
    _ALL: "add sub mul shl lshr ashr and or xor icmp sdiv udiv srem urem select switch",
    _FLOAT: "fadd fsub fmul fneg fcmp",
    _CONVERSION: "fptosi fptoui sitofp uitofp fpext fptrunc",
    _DIVISION: "fdiv frem",
}
_INTEGER_OPERANDS = re.compile(r"(?:\w+ )*?(i\d+|ptr) ([%\w.-]+), ([%\w.-]+)")
_WORK = {opcode: kind for kind, opcodes in _OPCODES.items() for opcode in opcodes.split()}
_TERMINATORS = {"br", "switch", "ret", "invoke", "unreachable", "resume"}
_FLOATS = {"half", "bfloat", "float", "double"}


class Lines:
    """Numbers the source lines of a program, and its integer operations, from 1."""

    def __init__(self) -> None:
        self.numbers: dict[Line, int] = {}
        self.operations = count(1)

    def number(self, line: Line) -> int:
        return self.numbers.setdefault(line, len(self.numbers) + 1)


def instrumented(
    unit: Unit,
    kept: Iterable[Symbol],
    initialisers: Sequence[Symbol],
    entries: Iterable[tuple[int, str, str]],
    lines: Lines,
) -> str:
    """A unit's text with only `kept`. `entries` are its kernels: number, symbol and invoker."""
    items = [
        _Function(symbol, lines).text() if symbol.is_function else _DEBUGGING.sub("", symbol.text)
        for symbol in kept
    ]
    start = [f"  call void {each.name}()" for each in initialisers]
    start += [f"  call void @ascendsim_register(i32 {i}, ptr {a}, ptr {b})" for i, a, b in entries]
    items.append(
        "\n".join(["define internal void @ascendsim.start() {", *start, "  ret void", "}"])
    )
    items.append(
        "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] "
        "[{ i32, ptr, ptr } { i32 65535, ptr @ascendsim.start, ptr null }]"
    )
    text = "\n".join([unit.preamble, _HOOKS, *items])
    return re.sub(f"({'|'.join(_REPLACED)})(?=\\()", lambda match: _REPLACED[match[1]], text)


_is_ours = cache(is_ours)


class _Function:
    def __init__(self, symbol: Symbol, lines: Lines) -> None:
        # An `invoke` has its source line at the end of a second line.
        self._head, *self._body = re.sub(r"\n +to label ", " to label ", symbol.text).splitlines()
        self._debug_info, self._lines = symbol.unit.debug_info, lines
        self._out: list[str] = []
        self._private: set[str] = set()  # values known to point at the stack or at a global
        self._work = [0, 0, 0, 0]
        self._line = self._marked = self._line_of(self._head)
        self._is_users = self._line != 0

    def text(self) -> str:
        out = self._out = [_DEBUGGING.sub("", self._head), self._body[0]]
        out.append("  %.value = alloca [256 x i8], align 64")
        if self._is_users:
            caller = self._value("call ptr @llvm.returnaddress(i32 0)")
            out.append(f"  %.line = call ptr @ascendsim_enter(i32 {self._line}, ptr {caller})")
        for line in self._body[1:]:
            if "#dbg_" in line:
                continue
            if self._is_users:
                self._line = self._line_of(line) or self._line
            is_check, line = "!nosanitize" in line, _DEBUGGING.sub("", line)
            if is_check:
                self._keep_check(line)
            elif found := _INSTRUCTION.match(line):
                self._visit(line, *found.groups())
            else:
                self._marked = 0  # a new block may be entered from any line
                out.append(line)
        return "\n".join(out)

    def _line_of(self, text: str) -> int:
        """0 unless it is one of the user's."""
        found = re.search(r"!dbg (!\d+)", text)
        line = found and self._debug_info.line(found[1])
        return self._lines.number(line) if line and line.line and not _is_ours(line.file) else 0

    def _mark(self) -> None:
        if self._is_users and self._marked != self._line:
            self._marked = self._line
            self._out.append(f"  store i32 {self._line}, ptr %.line")

    def _keep_check(self, line: str) -> None:
        """The compiler's test of an index is no work of the kernel's."""
        if "@__ubsan" in line:
            if not self._is_users:
                return
            self._mark()
        self._out.append(line)

    def _is_private(self, pointer: str) -> bool:
        return pointer in self._private or "@" in pointer

    def _visit(self, line: str, result: str | None, opcode: str, rest: str) -> None:
        out = self._out
        temporary = f"%.{len(out)}"
        if opcode in _WORK:
            self._count(opcode, rest)
        if opcode == "alloca" and result:
            self._private.add(result)
        elif opcode == "getelementptr" and result:
            # A variable index may lead anywhere.
            base = _ELEMENT.match(rest)
            if base and self._is_private(base[1]) and "%" not in rest[base.end() :]:
                self._private.add(result)
        elif opcode == "load" and (found := _LOAD.fullmatch(rest)):
            line = self._load(result, temporary, *found.groups()) or line
        elif opcode == "store" and (found := _STORE.fullmatch(rest)):
            line = self._store(*found.groups()) or line
        elif opcode == "ptrtoint" and rest.startswith("ptr ") and rest.endswith(" to i64"):
            line = f"  {result} = call i64 @ascendsim_address({rest.removesuffix(' to i64')})"
        elif opcode in ("call", "invoke"):
            self._mark()
            if "@llvm.sqrt." in rest:
                out.append("  call void @ascendsim_count(i32 1, i32 0, i32 0, i32 1)")
            if opcode == "call" and (found := _BULK.fullmatch(rest)):
                line = _bulk(result or temporary, *found.groups())
        if opcode in _TERMINATORS:
            self._end_block(opcode)
        out.append(line)

    def _load(
        self, result: str | None, temporary: str, kind: str, pointer: str, align: str
    ) -> str | None:
        if self._is_private(pointer):
            return None
        self._mark()
        self._count_access(pointer)
        is_float = str(kind in _FLOATS).lower()
        operands = f"ptr {pointer}, i64 {_size(kind)}, i64 {align}, i1 zeroext {is_float}"
        self._out.append(f"  {temporary} = call ptr @ascendsim_load({operands})")
        return f"  {result} = load {kind}, ptr {temporary}, align 1"

    def _store(self, value: str, kind: str, pointer: str, align: str) -> str | None:
        if self._is_private(pointer):
            return None
        self._mark()
        self._count_access(pointer)
        self._out.append(f"  store {value}, ptr %.value")
        operands = f"ptr {pointer}, ptr %.value, i64 {_size(kind)}, i64 {align}"
        return f"  call void @ascendsim_store({operands})"

    def _count(self, opcode: str, rest: str) -> None:
        for kind in {_ALL, _WORK[opcode]}:
            self._work[kind] += 1
        if _WORK[opcode] != _ALL or not (found := _INTEGER_OPERANDS.fullmatch(rest)):
            return
        width, first, second = found.groups()
        # By a constant, a compiler shifts or multiplies instead.
        divides = opcode.endswith(("div", "rem")) and (second == "0" or second.startswith("%"))
        if divides:
            self._mark()
            is_zero = self._value(f"icmp eq {width} {second}, 0")
            self._out.append(f"  call void @ascendsim_divisor(i1 zeroext {is_zero})")
        # A comparison stands for its branch too.
        self._count_if_changed(width, first, second, 1 + (opcode == "icmp"), divides)

    def _count_access(self, pointer: str) -> None:
        if pointer.startswith("%"):
            self._count_if_changed("ptr", pointer, "null")

    def _count_if_changed(
        self, width: str, first: str, second: str, instructions: int = 1, divides: bool = False
    ) -> None:
        if self._is_users:
            words = ", ".join(f"i64 {self._word(width, each)}" for each in (first, second))
            work = f"i32 {instructions}, i1 zeroext {str(divides).lower()}"
            number = next(self._lines.operations)
            self._out.append(f"  call void @ascendsim_integer(i32 {number}, {words}, {work})")

    def _word(self, width: str, operand: str) -> str:
        if not operand.startswith("%"):
            return "0"  # a constant never changes
        if width == "i64":
            return operand
        cast = "ptrtoint" if width == "ptr" else "zext" if int(width[1:]) < 64 else "trunc"
        return self._value(f"{cast} {width} {operand} to i64")

    def _value(self, expression: str) -> str:
        name = f"%.v{len(self._out)}"
        self._out.append(f"  {name} = {expression}")
        return name

    def _end_block(self, opcode: str) -> None:
        if not self._is_users:
            return
        if any(self._work) or opcode == "br":
            self._mark()
            counts = ", ".join(f"i32 {each}" for each in self._work)
            self._out.append(f"  call void @ascendsim_count({counts})")
            self._work = [0, 0, 0, 0]
        if opcode == "ret":
            self._out.append("  call void @ascendsim_leave()")


def _size(kind: str) -> str:
    return f"ptrtoint (ptr getelementptr ({kind}, ptr null, i32 1) to i64)"


def _bulk(result: str, name: str, to: str, kind: str, source: str, size: str) -> str:
    hook = "memset" if name == "memset" else "memmove"
    call = f"call ptr @ascendsim_{hook}(ptr {to}, {kind} {source}, i64 {size})"
    return f"  {result} = {call}"
