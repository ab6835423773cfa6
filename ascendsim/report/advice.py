"""What to change: the rules' suspects, priced by trying each, and ranked."""

from collections.abc import Iterator

from attrs import frozen

from ascendsim.diagnostics import Location
from ascendsim.diagnostics.wording import counted
from ascendsim.report.evidence import Evidence
from ascendsim.report.retiming.needless import NeedlessSync, needless_sync
from ascendsim.report.retiming.retimer import Retimer
from ascendsim.report.rules import Suspect, suspects

_MOST_ADVICE = 3
_MOST_CHANGES_SHOWN = 4
_WORTHWHILE = 0.03  # of the run's cycles
_LAUNCH_MATTERS = 0.1  # of the duration


@frozen
class Advice:
    """One problem and its remedy. `cycles` is roughly how much of the run the problem takes.

    `saving` is the cycles that a replay with the remedy saved, or None if none was tried. Unless
    it is `exact`, the replay removed the whole problem, and a real change saves no more.
    """

    code: str
    problem: str
    remedy: str
    cycles: int
    location: Location | None = None
    saving: int | None = None
    exact: bool = True

    def __str__(self) -> str:
        if self.saving is None:
            return f"{self.problem}: {self.remedy}"
        about = "" if self.exact else "up to "
        return f"{self.problem}: {self.remedy} (saves {about}{self.saving:,} cycles)"


def advise(evidence: Evidence, retimer: Retimer | None) -> tuple[Advice, ...]:
    """The likeliest suspects are tried first, in case the retimer's budget runs out."""
    ranked = sorted(suspects(evidence), key=lambda each: -each.cycles)
    found = [_priced(suspect, retimer) for suspect in ranked]
    if retimer:
        found += _fewer_blocks(retimer)
        if (changes := needless_sync(retimer)) is not None:
            found = [*(each for each in found if each.code != "barrier"), *_less_sync(changes)]
    least = _WORTHWHILE * evidence.run.cycles
    kept = [each for each in found if each.saving is None or each.saving >= least]
    return tuple(sorted(kept, key=_promise, reverse=True)[:_MOST_ADVICE])


def _promise(advice: Advice) -> float:
    """A real change gains only part of an upper bound."""
    if advice.saving is None:
        return advice.cycles
    return advice.saving if advice.exact else advice.saving / 2


def _priced(suspect: Suspect, retimer: Retimer | None) -> Advice:
    saving = retimer.saving([suspect.edit]) if retimer and suspect.edit else None
    if saving is not None and not suspect.exact:
        saving = min(saving, suspect.cycles)
    return Advice(*suspect[:5], saving, suspect.exact)


def _less_sync(changes: list[NeedlessSync]) -> Iterator[Advice]:
    if not changes:
        return
    saving, best = sum(each.saving for each in changes), max(changes, key=lambda each: each.saving)
    remedies = list(dict.fromkeys(map(str, changes)))
    if hidden := remedies[_MOST_CHANGES_SHOWN:]:
        remedies[_MOST_CHANGES_SHOWN:] = [f"and {len(hidden)} more that --what-if lists"]
    yield Advice(
        "barrier" if best.call == "barrier on all pipes" else "needless-sync",
        "for the shapes that were run, less synchronisation leaves no race",
        "; ".join(remedies),
        saving,
        best.location,
        saving,
    )


def _fewer_blocks(retimer: Retimer) -> Iterator[Advice]:
    run = retimer.run
    launch_us = run.duration_us - run.microseconds(run.cycles)
    if launch_us < _LAUNCH_MATTERS * run.duration_us or run.block_dim == 1:
        return
    best, blocks = (0, run.block_dim), len({block.name for block in run.blocks})
    while blocks > 1 and retimer.blocks_are_independent:
        blocks = (blocks + 1) // 2
        saving = retimer.saving([], block_dim=blocks)
        if saving is None or saving <= best[0]:
            break
        best = saving, blocks
    if best[0] >= _LAUNCH_MATTERS * run.duration_us * run.chip.clock_mhz:
        yield Advice(
            "launch",
            f"starting {counted(run.block_dim, 'block')} takes {launch_us:.1f} us",
            f"share the work among {best[1]}" if best[1] > 1 else "do the work in one",
            round(launch_us * run.chip.clock_mhz),
            saving=best[0],
        )
