"""A stand-in for a front end of another language."""

from contextlib import nullcontext

import ascendsim
from ascendsim.diagnostics import Location


class Scripted(ascendsim.Kernel):
    """Plays a list of calls, of which the nth is on line n of a C++ file."""

    language = "cpp"

    def __init__(self, *calls):
        self.name, self.type, self.auto_sync, self.calls = "scripted", "AIV_ONLY", True, calls

    def _type_for(self, tiling_key):
        return "MIX_AIC_1_2" if tiling_key else self.type

    def _definition(self):
        return Location("script.cpp", 1, self.name)

    def _bind(self, args):
        return {}

    def _front_end(self, arguments, options):
        return nullcontext(self)

    def player(self, core):
        return ScriptPlayer(core, self.calls)


class ScriptPlayer:
    def __init__(self, core, calls):
        self.core, self.calls = core, calls

    def run(self):
        for self.line, call in enumerate(self.calls, 1):  # noqa: B020
            call(self.core)

    def site(self, ascendc):
        return self.core.sites.add(Location("script.cpp", self.line), ascendc)

    def fault_site(self, fault):
        return self.site(False)

    def state(self):
        return object()
