"""Puts questions to a project's host program, and says why when it has no answer."""

import json
import re
import signal
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ascendsim.ascendc._matmul.host.platform import FOR_CUBE_KERNEL
from ascendsim.chips import Chip
from ascendsim.chips.chip import DEFAULT_CHIP
from ascendsim.diagnostics.wording import printable
from ascendsim.frontends.cpp.host import Outcome, run_host
from ascendsim.frontends.cpp.options import Options
from ascendsim.frontends.operators.host_builds import build_host
from ascendsim.frontends.operators.requests import Request

_SUBJECTS = {"infer_types": "type inference", "infer_shapes": "shape inference", "tile": "tiling"}
_INVALID_KEY = 2**64 - 1
_MOST_LINES = 20
_CAUSES = {
    -signal.SIGFPE: "divided an integer by zero",
    -signal.SIGALRM: "did not finish within a minute",
}


class ChosenTiling(NamedTuple):
    key: int
    block_dim: int
    workspace_bytes: int
    data: bytes


class Host:
    def __init__(
        self, sources: Sequence[Path], options: Options, spare: Sequence[Path] = ()
    ) -> None:
        self._executable = build_host(sources, options, spare)

    def describe(self) -> dict[str, Any]:
        answer, outcome = self._run("describe", b"")
        if answer is None:
            raise _failure("the operator's definition", outcome)
        return dict(answer)

    def ask(self, question: str, request: Request, chip: Chip) -> Any:
        """What the project prints is passed on, or becomes part of the error."""
        default = DEFAULT_CHIP.set(chip)  # which is what `PlatformAscendC` describes
        try:
            answer, outcome = self._run(question, request.encoded())
        finally:
            DEFAULT_CHIP.reset(default)
        if answer is None or (question == "tile" and answer["key"] == _INVALID_KEY):
            raise _failure(f"the {_SUBJECTS[question]} of {request.operator}", outcome)
        sys.stderr.write(outcome.output)
        return answer

    def tile(self, request: Request, chip: Chip, for_cube: bool = False) -> ChosenTiling:
        before = FOR_CUBE_KERNEL.set(for_cube)
        try:
            answer = self.ask("tile", request, chip)
        finally:
            FOR_CUBE_KERNEL.reset(before)
        if not answer["block_dim"]:
            raise ValueError(
                f"the tiling of {request.operator} chose no blocks: SetBlockDim needs at least 1"
            )
        workspace = next(iter(answer["workspaces"]), 0)
        data = bytes.fromhex(answer["data"])
        return ChosenTiling(answer["key"], answer["block_dim"], workspace, data)

    def _run(self, question: str, request: bytes) -> tuple[Any, Outcome]:
        with tempfile.TemporaryDirectory() as scratch:
            asked, answered = Path(scratch, "request"), Path(scratch, "reply")
            asked.write_bytes(request)
            arguments = [question, str(answered), str(asked)]
            outcome = run_host(self._executable, arguments, {}, capture=True)
            reply = answered.read_bytes() if answered.exists() else b""
        text = reply.decode(errors="surrogateescape")
        return (json.loads(text, strict=False) if text else None), outcome


def _failure(subject: str, outcome: Outcome) -> ValueError:
    if outcome.status in _CAUSES:
        what = _CAUSES[outcome.status]
    elif outcome.crash:
        what = f"crashed with {outcome.crash}"
    else:
        what = f"exited with status {outcome.status}" if outcome.status else "failed"
    lines = re.findall(r".*\S.*", outcome.output)[-_MOST_LINES:]
    log = "".join(f"\n  {printable(line)}" for line in lines)
    return ValueError(f"{subject} {what}{':' if log else ', and logged nothing'}{log}")
