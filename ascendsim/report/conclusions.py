"""Works out a run's analysis and verdict, and tries changes on it, each when first asked."""

from functools import cached_property

from ascendsim.pipes.recording import Recording
from ascendsim.report.analysis import Analysis, analyse
from ascendsim.report.critical_path import critical_path
from ascendsim.report.evidence import Evidence
from ascendsim.report.retiming.retimer import Retimer
from ascendsim.report.rows import Rows
from ascendsim.report.run import Run
from ascendsim.report.verdict import Verdict, conclude

# Unasked, advice is measured only for so long a timeline, by replaying so many of its rows.
_MOST_ROWS = 50_000
_BUDGET = 150_000


class Conclusions:
    def __init__(self, run: Run, recording: Recording | None) -> None:
        self.run = run
        self._recording = None if run.stopped else recording

    def _evidence(self) -> Evidence:
        """Not kept, since it is several times the size of the timeline."""
        rows = Rows(self.run)
        path = critical_path(rows)
        if "analysis" not in vars(self):
            self.analysis = analyse(rows, path)
        return Evidence(rows, path, self.analysis)

    @cached_property
    def analysis(self) -> Analysis:
        return self._evidence().analysis

    @cached_property
    def verdict(self) -> Verdict:
        evidence, recording = self._evidence(), self._recording
        if recording is None or not 0 < evidence.rows.count <= _MOST_ROWS:
            return conclude(evidence, None)
        return conclude(evidence, Retimer(evidence.rows, recording, _BUDGET))

    def measure(self) -> Verdict:
        self.verdict = conclude(self._evidence(), self.retimer)
        return self.verdict

    @cached_property
    def retimer(self) -> Retimer:
        if self._recording is None:
            raise ValueError(
                "this run cannot be replayed: that needs a launch made in this process, with a "
                "timeline, no jitter_seed, no fault, and at most 16,384 distinct instructions"
            )
        return Retimer(Rows(self.run), self._recording)

    def __getstate__(self) -> dict[str, object]:
        """Instructions do not pickle, so the verdict is reached first."""
        conclusions = {"verdict": self.verdict, "analysis": self.analysis}
        return {"run": self.run, "_recording": None, **conclusions}
