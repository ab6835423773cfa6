"""Turns the vendor's dialect into plain C++, between the preprocessor and the compiler.

No edit moves a line, so the compiler's locations are the user's.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from ascendsim.frontends.cpp import cache, headers, stand_ins, toolchain
from ascendsim.frontends.cpp.errors import CompileError, is_ours
from ascendsim.frontends.cpp.options import Options
from ascendsim.prototypes.notation import split

Pass: TypeAlias = Literal["aiv", "aic", "host"]

_DEVICE = "__CCE__ __CCE_AICORE__=220 __NPU_ARCH__=2201 __CCE_IS_AICORE__ __NPU_DEVICE__"
_PREDEFINED = {
    "aiv": f"{_DEVICE} __DAV_C220_VEC__ __DAV_VEC__",
    "aic": f"{_DEVICE} __DAV_C220_CUBE__ __DAV_CUBE__",
    "host": "__NPU_HOST__ __ASC_NPU_HOST__",
}
_MEMORIES = ("__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__", "__fbuf__", "__biasbuf__")
_QUALIFIERS = "__aicore__ __host__ __global__ __vector__ __cube__ __kfc_workspace__ __gm__"
_DROPPED = dict.fromkeys(["__mix__(...)", *_QUALIFIERS.split(), *_MEMORIES], "")
# For a source that overloads on the memory of a pointer, standard qualifiers tell them apart. Only
# UB is ever dereferenced, and `__unaligned` does not hinder that.
_TOLD_APART = {
    "__ubuf__": "__unaligned",
    "__cbuf__": "volatile",
    "__ca__": "volatile __unaligned",
    "__cb__": "const volatile",
    "__cc__": "const volatile __unaligned",
}
_REDEFINITION = re.compile(r"error: (redefinition of|class member cannot be redeclared)")
# GCC, which builds host code, lets `= {0}` or `{}` clear an array of variable length.
_CLEARED_ARRAY = re.compile(
    r"(?m)^([ \t]+[\w:]+ +(?!__)(\w+)\[(?!k[A-Z]|sizeof\b)[a-z][^\]\n]*\]) *=? *\{ *0? *\};"
)

_LINE_MARKER = re.compile(r'(?m)^# \d+ "((?:[^"\\]|\\.)*)".*$')
_RAW_STRING = r'R"(?P<fence>[^\s()\\]{0,16})\((?s:.*?)\)(?P=fence)"'
_LITERAL = rf"""{_RAW_STRING}|"(?:[^"\\\n]|\\.)*"|(?<!\w)'(?:[^'\\\n]|\\.)*'"""
_PUNCTUATION = re.compile(rf"{_LITERAL}|[(){{}};]|>>>")
_LOCAL = "|".join(_MEMORIES)
_EXTENSION = re.compile(
    rf"""{_LITERAL}
    | (?P<kernel> \b__global__\b )
    | (?P<attribute> (?<![\w\]]) \[ \s* (?:host \s*,\s*)? aicore \s* (?:,\s*host\s*)? \] )
    | (?P<function> \b__aicore__\b )
    | (?P<launch> (?<!operator) (?<!operator\ ) <<< )
    | (?P<named_cast> \b(?:reinterpret|static)_cast (?= \s* < [^();]* \b__ubuf__\b ) )
    | (?P<cast> \( (?= (?P<type> [^();,]* \b__ubuf__\b [^();,]* \* \s* \) ) \s* [\w(&*] ) )
    | (?P<table> (?: \b(?:static|const|constexpr|inline) \s+ )* __gm__ \s+
        (?P<item> [\w:<>\s]+? ) \s+ (?P<title> \w+ ) \s* (?= (?: \[[^\]]*\] \s* )+ =? \s* \{{ ) )
    | (?P<array> (?: \b(?:static|extern) \s+ )? \b(?P<memory> {_LOCAL} ) \s+
        (?P<element> [\w:<>\s]+? ) \s+ (?P<name> \w+ ) \s* (?P<extents> (?: \[[^\]]*\] \s* )+ ) ; )
    """,
    re.VERBOSE,
)
_UB_ALIAS = re.compile(
    r"\btypedef\b[^;(){}]*\b__ubuf__\b[^;(){}]*?(?P<name>\w+)\s*;"
    r"|\busing\s+(?P<new>\w+)\s*=[^;(){}<]*\b__ubuf__\b[^;(){}]*;"
)
_CALLEE = re.compile(r"[\w:]+\s*(<[^;{}()]*>)?\s*$")
_ATTRIBUTE_CALL = re.compile(r"(__mix__|__attribute__|decltype|alignas)\s*$")


class _Edit(NamedTuple):
    start: int
    stop: int
    text: str


class Source:
    """One file, preprocessed for one pass."""

    def __init__(self, path: Path, which: Pass, options: Options, ending: str = "") -> None:
        self.path, self._pass, self._options = path, which, options
        self._text = _preprocessed(path, which, options) + ending
        # An ending asks for one instance of a template, so launches need not instantiate any.
        self._drops_launches = bool(ending)
        self._edits: list[_Edit] = []
        self._resume = 0  # what comes before has been dealt with
        # The type that each kernel's qualifiers give it, or "".
        self.kernel_types: list[str] = []
        extension = _with_alias_casts(self.own_text)
        for start, stop in self._own_spans:
            for match in extension.finditer(self._text, start, stop):
                if match.lastgroup not in (None, "fence") and match.start() >= self._resume:
                    getattr(self, f"_rewrite_{match.lastgroup}")(match)

    @cached_property
    def _markers(self) -> list[tuple[int, str]]:
        files: dict[str, str] = {}
        return [
            (match.start(), files.get(match[1]) or files.setdefault(match[1], unescaped(match[1])))
            for match in _LINE_MARKER.finditer(self._text)
        ]

    @cached_property
    def _own_spans(self) -> list[tuple[int, int]]:
        ours = {file: is_ours(file) for file in {file for _, file in self._markers}}
        stops = [*(start for start, _ in self._markers[1:]), len(self._text)]
        spans = zip(self._markers, stops, strict=True)
        return [(start, stop) for (start, file), stop in spans if not ours[file]]

    @cached_property
    def own_text(self) -> str:
        """What comes from the user's files."""
        return "".join(self._text[start:stop] for start, stop in self._own_spans)

    def inputs(self) -> set[str]:
        """The files that were read, and those that would have been if they existed."""
        read = {file for _, file in self._markers if not file.startswith("<")}
        read = {file for file in read if "ziglang" not in Path(file).parts}
        folders = {self.path.parent, *self._options.include}
        return read | {str(folder / Path(file).name) for folder in folders for file in read}

    def digest(self) -> str:
        return cache.digest(self._text.encode("latin-1"), self._pass, toolchain.identity())

    def compile(self, *flags: str | Path) -> str:
        """Give the compiler's output."""
        pieces, done = [], 0
        for edit in sorted(self._edits):
            pieces += [self._text[done : edit.start], edit.text]
            pieces += re.findall(r"\n(?:# .*)?", self._text[edit.start : edit.stop])
            done = edit.stop
        plain = "".join([*pieces, self._text[done:]])
        try:
            return _compiled(plain, _DROPPED, flags)
        except CompileError as error:
            complaint = str(error)
            if _REDEFINITION.search(complaint) and re.search(_LOCAL, self.own_text):
                macros, flags = _DROPPED | _TOLD_APART, ("-fms-extensions", *flags)
            elif "variable-sized object" in complaint:
                macros = _DROPPED
                plain = with_arrays_cleared(plain)
            else:
                raise
        return _compiled(plain, macros, flags)

    def _rewrite_kernel(self, match: re.Match[str]) -> None:
        text = self._text
        head = self._head(match.end())
        if head is None:
            return
        opening, closing, body = head
        front = text[max(text.rfind(mark, 0, match.start()) for mark in ";{}") + 1 : opening]
        parameters = [
            each.partition("=")[0] for each in split(_one_line(text[opening + 1 : closing]))
        ]
        parameters = [each for each in parameters if each.strip() != "void"]
        names = [_name_of(each) for each in parameters]
        self.kernel_types.append(kind := _declared_type(front))
        if self._pass == "host":
            given = "".join(f", {name or 0}" for name in names)
            self._replace_body(body, f"::ascendsim::stage(__PRETTY_FUNCTION__{given});")
            return
        invoke = f"&::ascendsim::Entry<void({', '.join(parameters)})>::invoke"
        marks = [f"ascendsim_kernel(__PRETTY_FUNCTION__, {invoke});"]
        marks += [f"ascendsim_task_type(true, 0, KERNEL_TYPE_{kind});"] * bool(kind)
        marks += ["ascendsim_has_qualifier();"] * bool(kind)
        marks += [
            f'ascendsim_system_workspace("{name}");'
            for name, parameter in zip(names, parameters, strict=True)
            if "__kfc_workspace__" in parameter
        ]
        self._edits.append(_Edit(*match.span(), "__attribute__((used))"))
        self._edits.append(_Edit(body + 1, body + 1, " ".join(marks)))

    def _rewrite_attribute(self, match: re.Match[str]) -> None:
        self._edits.append(_Edit(*match.span(), " "))

    def _rewrite_function(self, match: re.Match[str]) -> None:
        """The host's pass lacks the device's macros, and has no use for its functions."""
        if self._pass != "host" or (head := self._head(match.end())) is None:
            return
        start = max(self._text.rfind(mark, 0, match.start()) for mark in ";{}")
        if not re.search(r"\b(__global__|__host__|constexpr|auto)\b", self._text[start : head[0]]):
            self._replace_body(head[2], "__builtin_trap();")

    def _rewrite_launch(self, match: re.Match[str]) -> None:
        end = next(
            (at for at, mark, depth in self._marks(match.end()) if mark == ">>>" and not depth), 0
        )
        callee = _CALLEE.search(self._text, max(match.start() - 200, 0), match.start())
        if end and callee and self._drops_launches:
            self._resume = self._closing(end + 3) + 1
            self._edits.append(_Edit(callee.start(), self._resume, "(void)0"))
        elif end:
            closing = self._closing(end + 3)
            configuration = _one_line(self._text[match.end() : end])
            self._edits.append(_Edit(match.start(), end + 3, ""))
            self._edits.append(
                _Edit(closing + 1, closing + 1, f", ::ascendsim::launch({configuration})")
            )
            self._resume = end

    def _rewrite_named_cast(self, match: re.Match[str]) -> None:
        if re.match(r"[^(]*\*\s*>\s*\(", self._text[match.end() : match.end() + 200]):
            self._edits.append(_Edit(*match.span(), "::ascendsim::ub_cast"))

    def _rewrite_named_alias_cast(self, match: re.Match[str]) -> None:
        self._edits.append(_Edit(*match.span(), "::ascendsim::ub_cast"))

    def _rewrite_cast(self, match: re.Match[str]) -> None:
        self._tag_operand(match.start(), match.end("type"))

    def _rewrite_alias_cast(self, match: re.Match[str]) -> None:
        self._tag_operand(*match.span())

    def _tag_operand(self, start: int, stop: int) -> None:
        """Of the cast whose type, with its brackets, lies between the two."""
        before = re.search(r"(\w+|\])\s*$", self._text[start - 40 : start])
        if before is None or before[1] in ("return", "else"):  # else a function's parameters
            self._edits.append(_Edit(stop, stop, "(::ascendsim::InUb)"))

    def _rewrite_array(self, match: re.Match[str]) -> None:
        array = _one_line(match["element"] + match["extents"])
        place = (
            f"::ascendsim::place<{array}, {_MEMORIES.index(match['memory'])}, {match.start()}>()"
        )
        self._edits.append(_Edit(*match.span(), f"static auto& {match['name']} = {place};"))

    def _rewrite_table(self, match: re.Match[str]) -> None:
        """A constant array that lies in GM. Its name becomes a reference to a copy there."""
        if self._pass == "host":
            return
        name, item = match["title"], _one_line(match["item"])
        end = self._closing(self._text.index("{", match.end())) + 1
        copy = f'::ascendsim::constant_in_gm("{name}", {name}_values)'
        self._edits.append(_Edit(*match.span(), f"static constexpr {item} {name}_values"))
        self._edits.append(_Edit(end, end, f"; static inline const auto& {name} = {copy}"))

    def _replace_body(self, body: int, statement: str) -> None:
        self._resume = self._closing(body)
        self._edits.append(_Edit(body + 1, self._resume, statement))

    def _head(self, start: int) -> tuple[int, int, int] | None:
        """The brackets around a function's parameters, and the brace that opens its body."""
        opening = closing = 0
        for at, mark, depth in self._marks(start):
            if depth < 0 or (mark == ";" and not depth):
                break
            before = self._text[max(at - 20, 0) : at]
            if mark == "(" and depth == 1 and not opening and not _ATTRIBUTE_CALL.search(before):
                opening, closing = at, self._closing(at)
            elif mark == "{" and depth == 1 and opening:
                between = _one_line(self._text[closing:at])
                # After a constructor's colon, a brace that follows a name is an initialiser's.
                if not re.search(r"(?<!:):(?!:).*[\w>]$", between):
                    return opening, closing, at
        return None

    def _marks(self, start: int) -> Iterator[tuple[int, str, int]]:
        """Each piece of punctuation from `start` on, with the depth of brackets after it."""
        depth = 0
        for match in _PUNCTUATION.finditer(self._text, start):
            depth += (match[0] in ("(", "{")) - (match[0] in (")", "}"))
            yield match.start(), match[0], depth

    def _closing(self, opening: int) -> int:
        """If it is never closed, the compiler will say so."""
        return next((at for at, _, depth in self._marks(opening) if depth <= 0), opening + 1)


def with_arrays_cleared(text: str) -> str:
    """For clang, which refuses an initialiser on an array of variable length."""
    return _CLEARED_ARRAY.sub(r"\1; __builtin_memset(\2, 0, sizeof \2);", text)


def _compiled(text: str, macros: Mapping[str, str], flags: Sequence[str | Path]) -> str:
    dialect = ["-x", "c++", "-undef", "-fdelayed-template-parsing", "-O0"]
    definitions = "".join(f"#define {name} {value}\n" for name, value in macros.items())
    return toolchain.clang([*dialect, *flags, "-"], definitions + text)


def _preprocessed(path: Path, which: Pass, options: Options) -> str:
    is_plain = which == "host" and not re.search(rb"__global__|__aicore__|<<<", path.read_bytes())
    builtins = "builtins" if which == "host" else "intrinsics"
    flags = ["-x", "c++", "-E", *(f"-D{macro}" for macro in _PREDEFINED[which].split())]
    if not is_plain or path.suffix == ".asc":
        flags += ["-include", f"ascendsim/{builtins}.h"]
    for folder in (toolchain.INCLUDE, headers.include_folder()):
        flags += ["-isystem", str(folder)]
    return stand_ins.clang([*flags, *options.flags(), path])


def unescaped(name: str) -> str:
    """A file's name, from a line marker."""
    return os.fsdecode(name.encode("latin-1").decode("unicode_escape").encode("latin-1"))


def _one_line(text: str) -> str:
    return " ".join(_LINE_MARKER.sub("", text).split())


def _name_of(parameter: str) -> str | None:
    """None if only its type is given."""
    bare = re.sub(
        r"__attribute__\s*\(\(.*\)\)|\[.*?\]+|\b(const|volatile|struct|__\w+)\b", " ", parameter
    )
    found = re.search(r"[\w>*&]\s*(?<![\w:])(\w+)\s*$", bare)
    return found[1] if found and found[1] not in ("char", "short", "int", "long") else None


def _with_alias_casts(text: str) -> re.Pattern[str]:
    """`_EXTENSION`, and casts to the names that `text` gives to types in UB."""
    pointers = "|".join(
        (match["new"] or match["name"]) + ("" if "*" in match[0] else r"\s*\*")
        for match in _UB_ALIAS.finditer(text if "__ubuf__" in text else "")
    )
    if not pointers:
        return _EXTENSION
    pointer = rf"\s* (?:const\s+)? (?:\w+::)* (?:{pointers}) (?:\s*<[^<>()]*>)? \s*"
    return re.compile(
        rf"""{_EXTENSION.pattern}
        | (?P<named_alias_cast> \b(?:reinterpret|static)_cast (?= \s* < {pointer} > ) )
        | (?P<alias_cast> \( {pointer} \) (?= \s* [\w(&*] ) )
        """,
        re.VERBOSE,
    )


def _declared_type(front: str) -> str:
    if mix := re.search(r"__mix__\s*\(\s*(\d)\w*\s*,\s*(\d)\w*\s*\)", front):
        return "MIX_AIV_1_0" if mix[1] == "0" else f"MIX_AIC_{mix[1]}_{mix[2]}"
    return "AIV_ONLY" if "__vector__" in front else "AIC_ONLY" if "__cube__" in front else ""
