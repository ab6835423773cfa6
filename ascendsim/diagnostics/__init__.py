"""Source locations and the records that describe what is wrong with a kernel."""

from ascendsim.diagnostics.findings import (
    CODES,
    Fault,
    Finding,
    Label,
    Language,
    Problem,
    Severity,
    listing,
)
from ascendsim.diagnostics.locations import Location
from ascendsim.diagnostics.log import FindingLog
from ascendsim.diagnostics.queues import QueueRole
from ascendsim.diagnostics.sites import Site, SiteTable

__all__ = [
    "CODES",
    "Fault",
    "Finding",
    "FindingLog",
    "Label",
    "Language",
    "Location",
    "Problem",
    "QueueRole",
    "Severity",
    "Site",
    "SiteTable",
    "listing",
]
