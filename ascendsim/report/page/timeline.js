// The timeline's view: which cycles and tracks are shown, and what is selected.

const FEWEST_CYCLES = 16;
const CLOSE_UP = 400; // the fewest cycles that a jump shows
const ZOOM_STEP = 1.6;
const FEW_TRACKS = 6;

class Timeline {
  constructor(model, onSelect) {
    Object.assign(this, { model, onSelect, canvas: byId("timeline") });
    this.widest = Math.max(
      FEWEST_CYCLES,
      report.cycles / (model.stuck.length ? 1 - FOR_EVER : 0.99),
    );
    const header = AXIS + (model.path.row.length ? TRACK : 0);
    const pitch = model.tracks.length > FEW_TRACKS ? TRACK : ROOMY_TRACK;
    this.view = { header, pitch, scroll: 0, selected: NONE, burst: [], waiters: [], lit: null };
    this.painter = new Painter(this.canvas, model);
    this.layOut([]);
    this.bindToolbar();
    this.fit();
    this.start();
    onResize(this.canvas, () => this.scrollTo(this.view.scroll));
    matchMedia("(prefers-color-scheme: dark)").onchange = () => {
      this.painter.readTheme();
      this.redraw();
    };
  }

  // At the first finding, or else at a core that the critical path runs through.
  start() {
    const { model } = this;
    const [finding] = report.findings;
    const critical = model.tracks[model.path.track.at(-1)];
    if (critical) this.revealTracks([critical]);
    if (finding) this.showFinding(finding, finding.severity === "error");
  }

  // The cores in `leading` come first, and so lie together.
  layOut(leading) {
    const { model, view } = this;
    const rank = (track) => (leading.includes(track.core) ? 0 : 1);
    view.tracks = model.tracks.toSorted((a, b) => rank(a) - rank(b));
    this.coreTops = new Map();
    let top = -CORE_GAP / 2;
    for (const track of view.tracks) {
      track.first = !this.coreTops.has(track.core);
      if (track.first) this.coreTops.set(track.core, (top += CORE_GAP) - CORE_GAP / 2);
      Object.assign(track, { top, shaded: this.coreTops.size % 2 === 0 });
      top += view.pitch;
    }
    this.depth = top + TRACK; // with room for a remark under the last track
    byId("stage").style.setProperty("--depth", `${view.header + this.depth}px`);
    const critical = new Set([...new Set(model.path.track)].map((track) => model.tracks[track].core));
    const option = (core) => new Option(critical.has(core) ? `${core} · critical` : core, core);
    byId("core").replaceChildren(...[...this.coreTops.keys()].map(option));
  }

  bindToolbar() {
    const { model } = this;
    byId("zoom-in").onclick = () => this.zoom(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.zoom(1 / ZOOM_STEP);
    byId("fit").onclick = () => this.fit();
    byId("core").onchange = ({ target }) =>
      this.scrollTo(this.coreTops.get(target.value), target.value);
    byId("scrollbar").oninput = ({ target }) => this.scrollTo(+target.value);
    byId("show-path").onchange = byId("show-arrows").onchange = () => this.redraw();
    byId("show-path").checked = !report.tally.error; // whose marks are red too
    byId("path-switch").hidden = !model.path.row.length;
    byId("stuck-legend").hidden = !model.stuck.length;
  }

  get span() {
    return this.view.to - this.view.from;
  }

  get cyclesPerPixel() {
    return this.span / (this.canvas.clientWidth - GUTTER);
  }

  // The height in which tracks are shown.
  get room() {
    return this.canvas.clientHeight - this.view.header;
  }

  isInSight(track) {
    const { scroll, pitch } = this.view;
    return track.top >= scroll && track.top + pitch <= scroll + this.room;
  }

  show(from, span) {
    const { model, view } = this;
    span = clamp(span, FEWEST_CYCLES, this.widest);
    const end = model.stuck.length ? report.cycles + FOR_EVER * span : this.widest;
    view.from = Math.max(Math.min(from, end - span), 0);
    view.to = view.from + span;
    model.stretch(span);
    this.redraw();
  }

  fit() {
    this.show(0, this.widest);
  }

  // A cycle that is given keeps its place. Otherwise the selection comes to the middle.
  zoom(factor, about) {
    const { model, view } = this;
    const span = clamp(this.span / factor, FEWEST_CYCLES, this.widest);
    if (about !== undefined)
      return this.show(about - ((about - view.from) * span) / this.span, span);
    const middle = view.selected === NONE ? view.from + this.span / 2 : model.middle(view.selected);
    this.show(middle - span / 2, span);
  }

  // The selector names the core that was last gone to while that is in sight, or else the topmost.
  scrollTo(top, core = this.core) {
    this.core = core;
    const most = Math.max(0, this.depth - this.room);
    this.view.scroll = clamp(top, 0, most);
    Object.assign(byId("scrollbar"), { max: most, value: this.view.scroll, hidden: !most });
    const shown = this.view.tracks.filter((track) => this.isInSight(track));
    const named = shown.find((track) => track.core === core) ?? shown.find((track) => track.first);
    Object.assign(byId("core"), { value: (named ?? shown[0])?.core, hidden: !most });
    this.redraw();
  }

  revealTracks(tracks) {
    const cores = tracks.map((track) => track.core);
    const bottom = () => Math.max(...tracks.map((track) => track.top)) + this.view.pitch + TRACK;
    const top = () => Math.min(...cores.map((core) => this.coreTops.get(core)));
    if (new Set(cores).size > 1 && bottom() - top() > this.room) this.layOut(cores);
    // A vector core is shown under its cube core, as far as there is room.
    const cube = [...this.coreTops].findLast(([core, at]) => core.startsWith("aic") && at <= top());
    const wanted = Math.max(cube?.[1] ?? top(), bottom() - this.room);
    this.scrollTo(
      tracks.every((track) => this.isInSight(track)) ? this.view.scroll : wanted,
      cores[0],
    );
  }

  // With `closely`, the view closes in on the finding's parts.
  showFinding(finding, closely = true) {
    const { model } = this;
    const rows = finding.labels.map(({ row }) => row).filter((row) => row !== NONE);
    this.view.finding = finding;
    if (!rows.length || !closely) return;
    this.revealTracks(rows.map((row) => model.trackOf(row)));
    const [from, to] = [
      Math.min(report.cycles, ...rows.map((row) => model.begin[row])),
      Math.min(report.cycles, Math.max(...rows.map((row) => model.rows.end[row]))),
    ];
    const hangs = rows.some((row) => model.stuck.includes(row));
    const span = Math.max((hangs ? 3 : 1) * CLOSE_UP, 2.5 * (to - from));
    this.show(hangs ? Infinity : (from + to - span) / 2, span);
  }

  select(row) {
    const { model, view } = this;
    const burst = row === NONE || model.unfinished.has(row) ? [] : model.burstOf(row);
    view.selected = row;
    view.burst = new Set(burst.map((each) => model.name(each))).size > 1 ? burst : [];
    view.waiters = row === NONE ? [] : model.waitersOf(row);
    if (row !== NONE) this.revealTracks([model.trackOf(row)]);
    this.onSelect(view);
    this.redraw();
  }

  // Select a row, and pan to it if it is out of sight.
  follow(row) {
    const { model, view } = this;
    if (model.begin[row] > view.to || model.rows.end[row] < view.from)
      this.show(model.middle(row) - this.span / 2, this.span);
    this.select(row);
  }

  // Select a row, and bring it to the middle of the view with its surroundings.
  reveal(row) {
    const span = Math.max(CLOSE_UP, 8 * this.model.rows.duration[row]);
    const isLast = this.model.stuck.length && this.model.unfinished.has(row);
    this.show(isLast ? Infinity : this.model.middle(row) - span / 2, span);
    this.select(row);
  }

  // Dims all but the instructions of some sites, or nothing.
  light(sites) {
    this.view.lit = sites;
    this.redraw();
  }

  bringIntoView() {
    bringIntoView(byId("timeline-card"));
    bringIntoView(this.canvas);
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.canvas.clientWidth <= GUTTER) return;
      const switches = { path: byId("show-path").checked, arrows: byId("show-arrows").checked };
      const condensed = this.painter.paint({ ...this.view, ...switches });
      const [from, to] = [this.view.from, Math.min(this.view.to, report.cycles)];
      const microseconds = +((to - from) / report.clockMhz).toPrecision(3);
      byId("range").textContent = `cycles ${number(from)} to ${number(to)} (${microseconds} µs)`;
      byId("detail").textContent = condensed ? "Dense tracks show how busy they are: zoom in" : "";
    });
  }
}
