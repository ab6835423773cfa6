"""`CompileError`, and the compiler's complaints put in terms of the user's own lines."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ascendsim.diagnostics import Location
from ascendsim.diagnostics.wording import printable

_MOST_ERRORS = 8
_MOST_NOTES = 4
_MESSAGE = re.compile(r"(?m)^(?:(.+?):(\d+):\d+: )?(?:fatal )?(error|note): (.*)")
_UNKNOWN = re.compile(
    r"(?:undeclared identifier|no (?:member|template|type) named|unknown type name) '(\w+)'"
)
_MISSING_OPERATOR = re.compile(r"aclnn_\w+\.h' file not found")


class CompileError(Exception):
    """C++ source that does not build. The message gives the compiler's reasons, line by line."""


class _Message(NamedTuple):
    file: str
    line: int
    text: str

    @property
    def is_users(self) -> bool:
        return bool(self.file) and not is_ours(self.file)


def is_ours(file: str) -> bool:
    """Whether a file is one of our headers or the toolchain's."""
    parts = Path(file).parts
    if file.startswith("<") or "ziglang" in parts or "ascendsim-generated" in parts:
        return True
    return Path(file).is_relative_to(Path(__file__).parent)


def compile_error(output: str) -> CompileError:
    errors: list[list[_Message]] = []
    for file, line, level, text in _MESSAGE.findall(output):
        if level == "error":
            errors.append([])
        if errors:
            text = text.replace("'_Float16'", "'half'").replace("<_Float16>", "<half>")
            errors[-1].append(_Message(file, int(line or 0), text))
    if not errors:
        return CompileError(output.strip())
    told = list(dict.fromkeys("\n".join(_told(messages)) for messages in errors))
    lines = told[:_MOST_ERRORS]
    if more := len(told[_MOST_ERRORS:]):
        lines.append(f"and {more} more")
    lines += _about_names([name for each in errors for name in _UNKNOWN.findall(each[0].text)])
    if _MISSING_OPERATOR.search(output):
        lines.append(
            "note: an operator's `aclnn_*.h` comes from its project, whose folder may follow the "
            "program's sources; the toolkit's own operators are not offered"
        )
    return CompileError("\n".join(map(printable, "\n".join(lines).splitlines())))


def _told(messages: list[_Message]) -> Iterator[str]:
    """An error within our headers is blamed on the user's line that led there."""
    error, notes = messages[0], messages[1:]
    blamed = next((each for each in messages if each.is_users), error)
    yield f"{blamed.file}:{blamed.line}: " * bool(blamed.file) + f"error: {error.text}"
    if source := blamed.file and Location(blamed.file, blamed.line).source:
        yield f"{blamed.line:5} | {source}"
    told = [
        f"{note.file}:{note.line}: {note.text}" if note.is_users else note.text
        for note in notes
        if note is not blamed and (note.is_users or note.text.startswith("candidate"))
    ]
    yield from (f"      = note: {text}" for text in list(dict.fromkeys(told))[:_MOST_NOTES])


def _about_names(names: list[str]) -> list[str]:
    from ascendsim.cce._internal import about_missing, reason_for

    return [f"note: {about_missing(name, ())}" for name in dict.fromkeys(names) if reason_for(name)]


def link_error(output: str) -> CompileError:
    """Names the symbols that no source defines, or that several do."""
    problems = re.findall(r"(undefined|duplicate) symbol: (.*)", output)
    if not problems:
        return CompileError(output.strip())
    advice = {
        "undefined": "is used but not defined; if another source file has it, list that file too",
        "duplicate": "is defined in more than one source file",
    }
    if ("undefined", "main") in problems:
        return CompileError(
            "error: there is no `main`; list the file that has it, or launch the kernel from "
            "Python with `ascendsim.compile`"
        )
    return CompileError("\n".join(f"error: `{name}` {advice[kind]}" for kind, name in problems))
