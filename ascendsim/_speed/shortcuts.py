"""Every shortcut of the engine. None may change a bit, a cycle or a finding.

Each is a switch, so that `tests/pipes/test_shortcuts.py` can hold it to that, and
`benchmarks/shortcuts.py` can show that it pays.
"""

from typing import Final


class Shortcuts:
    def __init__(self) -> None:
        # A call whose operands were seen before reuses its decoded, checked and priced
        # instruction, on any core. Its GM address and its scalar may differ.
        self.known_plans = True
        # A Python call finds its callers from the innermost frame that is known already.
        self.known_callers = True
        # `DataCopy` of whole blocks between GM and UB goes straight to its intrinsic.
        self.direct_copies = True
        # Pipes work ahead of SimPy's clock, and make an event only to reach GM.
        self.working_ahead = True
        # An instruction that stays in local memory completes without an event.
        self.quiet_completions = True
        # An instruction's views of local memory are made once for each core.
        self.prepared_effects = True
        # Half precision goes through SIMD code.
        self.simd_halves = True
        # Local races are sought a core at a time, which keeps its histories in the host's cache.
        self.races_in_bulk = True
        # Two footprints are first compared by one machine word each.
        self.coarse_footprints = True
        # A long stretch of unordered instructions is compared as one footprint.
        self.summaries = True
        # A longer one is indexed by address, so that a racy kernel takes linear time.
        self.indexed_histories = True
        # An instruction whose bytes were all initialised is not followed until some are not.
        self.clean_plans = True
        # Python's cycle collector runs less often during a launch.
        self.rare_collections = True


SHORTCUTS: Final = Shortcuts()
