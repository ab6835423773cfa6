"""Edits of Python and C++ text: the mistakes that are planted, and what a `help` says to do.

It finds statements in its own way, and knows of a finding only what a user reads.
"""

import ast
import re
import textwrap
from pathlib import Path

_PLACE = r"([\w.]+):(\d+)"
_ADD = re.compile(rf"add `([^`]*)` before {_PLACE}")
_MOVE = re.compile(rf"\bmove (`.*) to (after|before) (?:the \S+ at )?{_PLACE}(, under the same)?")
_CHANGE = re.compile(r"change (?:`(.*)` to `(.*)`)?(?: and )?(?:the id to (\d))? at (.*)")
_IMPORTS = ["from ascendsim.cce import *", "from ascendsim.ascendc import *"]


class Source:
    """One file. A statement is a range of line numbers."""

    def __init__(self, name, text):
        self.name, self.text = name, text
        self.lines = ["", *text.splitlines()]
        self.is_python = name.endswith(".py")
        self.blocks = list(_python_blocks(text) if self.is_python else _cpp_blocks(self.lines))

    def around(self, line):
        """The innermost statement that holds a line, and its block."""
        holding = [(each, block) for block in self.blocks for each in block if line in each]
        return min(holding, key=lambda found: len(found[0]))

    def of(self, statement):
        return "\n".join(self.lines[statement.start : statement.stop])

    def replaced(self, changes):
        """With other text, or none, for some of its lines."""
        lines = (changes.get(number, line) for number, line in enumerate(self.lines) if number)
        return Source(self.name, "\n".join(line for line in lines if line is not None) + "\n")

    def moved(self, statements, target, after, text=None):
        text = text or "\n".join(map(self.of, statements))
        gone = {line: None for statement in statements for line in statement}
        if self.is_python and len(self.around(statements[0].start)[1]) == len(statements):
            gone[statements[0].start] = self._like("pass", statements[0])
        return self.replaced(gone | self.beside(target, text, after))

    def beside(self, target, text, after):
        """The change of one line that puts `text` next to a statement."""
        text = self._like(text, target)
        if after:
            return {target[-1]: f"{self.lines[target[-1]]}\n{text}"}
        return {target[0]: f"{text}\n{self.lines[target[0]]}"}

    def _like(self, text, statement):
        indent = re.match(" *", self.lines[statement.start])[0]
        return textwrap.indent(textwrap.dedent(text), indent)


def _python_blocks(text):
    for node in ast.walk(ast.parse(text)):
        for body in (getattr(node, field, None) for field in ("body", "orelse")):
            if isinstance(body, list) and body:
                yield [range(each.lineno, each.end_lineno + 1) for each in body]


def _cpp_blocks(lines):
    """For text as clang-format leaves it, with each plain statement on one line."""
    blocks, starts = [[]], []
    for number, line in enumerate(map(str.strip, lines)):
        if line.startswith("}"):
            yield blocks.pop()
            number_of_head = starts.pop()
        else:
            number_of_head = number
        if line.endswith("{"):
            blocks.append([])
            starts.append(number_of_head)
        elif line.endswith((";", "}")):
            blocks[-1].append(range(number_of_head, number + 1))


def with_pipes(line, old, new):
    """`line` with the pipes `old` made `new`, however it spells them; None if it does not."""
    first, *rest = old
    between = "".join(rf"(_|, (?:PIPE_)?){pipe}" for pipe in rest)
    spelling = rf"(?<![A-Z0-9]){first}{between}\b" if rest else rf"(?<=PIPE_){first}\b"
    changed, count = re.subn(spelling, lambda m: (m[1] if rest else "").join(new), line, count=1)
    return changed if count else None


def obeyed(help, read):
    """The files that change when `help` is carried out to the letter; none if it is only advice.

    `read` gives the `Source` of a file's name.
    """
    if found := _MOVE.search(help):
        return _move(read, re.findall(_PLACE, found[1]), *found.groups()[1:])
    changes = {}
    if found := _CHANGE.fullmatch(help):
        for name, number in re.findall(_PLACE, found[4]):
            line = _changed(read(name).lines[int(number)], *found.groups()[:3])
            changes.setdefault(name, {})[int(number)] = line
    for calls, name, number in _ADD.findall(help):
        source = read(name)
        changes.setdefault(name, {}).update(source.beside(source.around(int(number))[0], calls, 0))
        if source.is_python:
            changes[name][1] = "\n".join([*_IMPORTS, source.lines[1]])
    return [read(name).replaced(lines) for name, lines in changes.items()]


def _changed(line, old, new, event_id):
    if old:
        pipes = (re.findall(r"[A-Z]+\d?", each.replace("PIPE_", "")) for each in (old, new))
        line = with_pipes(line, *pipes) or line
    return re.sub(r"[\w.\[\]]+\)(?=;?( *#.*)?$)", f"{event_id})", line) if event_id else line


def _move(read, places, side, name, number, keeps_condition):
    if any(each != name for each, _ in places):
        return []
    source = read(name)
    statements = [source.around(int(line))[0] for _, line in places]
    text = "\n".join(map(source.of, statements))
    if keeps_condition:
        block = source.around(statements[0].start)[1]
        head = source.lines[block[0].start - 1]
        text = "\n".join([head, text, *[re.match(" *", head)[0] + "}"] * (not source.is_python)])
    return [source.moved(statements, source.around(int(number))[0], side == "after", text)]


def files_named(finding):
    """The path of each file that a finding shows, by its name."""
    labels = (*finding.labels, *finding.related)
    chains = (each for label in labels for each in (label.location, *label.location.callers()))
    return {Path(each.file).name: Path(each.file) for each in chains}
