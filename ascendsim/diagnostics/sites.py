"""The places in a kernel that issue instructions."""

from ascendsim.diagnostics.locations import Location


class Site:
    """`index` is its opaque id within a launch."""

    def __init__(self, index: int, location: Location, ascendc: bool, trusted: bool) -> None:
        self.index, self.location, self.ascendc = index, location, ascendc
        # Library code whose hazards are by design, such as the polling in a software barrier.
        self.trusted = trusted


class SiteTable:
    """The sites of one launch, which its front end adds as it meets them."""

    def __init__(self, entry: Location) -> None:
        self.sites: list[Site] = []
        self._trusted: dict[Site, Site] = {}
        self.entry = self.add(entry)

    def add(self, location: Location, ascendc: bool = False, trusted: bool = False) -> Site:
        site = Site(len(self.sites), location, ascendc, trusted)
        self.sites.append(site)
        return site

    def trusted(self, site: Site) -> Site:
        if site not in self._trusted:
            self._trusted[site] = self.add(site.location, site.ascendc, trusted=True)
        return self._trusted[site]
