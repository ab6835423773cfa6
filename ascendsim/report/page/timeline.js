// The timeline's view, and how the pointer and the keys change it.

const FEWEST_CYCLES = 16;
const ZOOM_STEP = 1.6;

class Timeline {
  constructor(model, onSelect) {
    Object.assign(this, { model, onSelect, canvas: byId("timeline"), scroller: byId("scroller") });
    this.length = Math.max(FEWEST_CYCLES, report.cycles * 1.01);
    this.view = { from: 0, to: this.length, selected: NONE };
    this.painter = new Painter(this.canvas, model);
    this.layOut();
    this.bindToolbar();
    this.bindPointer();
    this.canvas.onkeydown = (event) => this.press(event);
    this.scroller.onscroll = () => this.redraw();
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => {
      this.painter.readTheme();
      this.redraw();
    };
  }

  layOut() {
    let [top, cores] = [-CORE_GAP / 2, 0];
    this.model.lanes.forEach((lane, index, lanes) => {
      lane.first = lane.core !== lanes[index - 1]?.core;
      if (lane.first) {
        byId("core").append(new Option(lane.core, top + CORE_GAP / 2));
        [top, cores] = [top + CORE_GAP, cores + 1];
      }
      Object.assign(lane, { top, shaded: cores % 2 === 0 });
      top += LANE;
    });
    const whole = AXIS + top + CORE_GAP / 2;
    const height = clamp(whole, 300, 440);
    this.scroller.parentNode.style.setProperty("--stage-height", `${height}px`);
    byId("spacer").style.height = `${Math.max(0, whole - height)}px`;
    byId("core").hidden = whole <= height;
    // Start at a core that the critical path runs through.
    const critical = this.model.lanes[this.model.path.lane.at(-1)];
    if (critical && AXIS + critical.top + LANE > height) this.scrollToCore(critical.core);
  }

  scrollToCore(core) {
    const option = [...byId("core").options].find((each) => each.text === core);
    option.selected = true;
    this.scroller.scrollTop = option.value;
  }

  bindToolbar() {
    byId("zoom-in").onclick = () => this.zoom(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.zoom(1 / ZOOM_STEP);
    byId("fit").onclick = () => this.show(0, this.length);
    byId("core").onchange = (event) => (this.scroller.scrollTop = event.target.value);
    byId("show-path").onchange = byId("show-arrows").onchange = () => this.redraw();
  }

  bindPointer() {
    const { canvas, scroller, view } = this;
    let grip = null;
    canvas.onpointerdown = (event) => {
      grip = { x: event.clientX, y: event.clientY, from: view.from, scroll: scroller.scrollTop };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      this.describe(grip ? NONE : this.rowUnder(event), event);
      if (!grip) return;
      const [dx, dy] = [event.clientX - grip.x, event.clientY - grip.y];
      grip.dragged ||= Math.hypot(dx, dy) > 3;
      if (!grip.dragged) return;
      scroller.scrollTop = grip.scroll - dy;
      this.show(grip.from - dx * this.cyclesPerPixel, this.span);
    };
    canvas.onpointerup = (event) => {
      if (grip && !grip.dragged) this.select(this.rowUnder(event));
      grip = null;
    };
    canvas.onpointercancel = () => (grip = null);
    canvas.onpointerleave = (event) => this.describe(NONE, event);
    canvas.addEventListener("wheel", (event) => this.roll(event), { passive: false });
  }

  roll(event) {
    if (event.offsetX < GUTTER) return; // over the names, the wheel scrolls the lanes
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.show(this.view.from + event.deltaX * pixels * this.cyclesPerPixel, this.span);
    } else {
      this.zoom(Math.exp((-event.deltaY * pixels) / 300), this.timeAt(event));
    }
  }

  press(event) {
    const action = {
      w: () => this.zoom(ZOOM_STEP),
      s: () => this.zoom(1 / ZOOM_STEP),
      a: () => this.show(this.view.from - this.span / 5, this.span),
      d: () => this.show(this.view.from + this.span / 5, this.span),
      ArrowLeft: () => this.step(-1),
      ArrowRight: () => this.step(1),
      Escape: () => this.select(NONE),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  get span() {
    return this.view.to - this.view.from;
  }

  get cyclesPerPixel() {
    return this.span / (this.canvas.clientWidth - GUTTER);
  }

  timeAt(event) {
    return this.view.from + (event.offsetX - GUTTER) * this.cyclesPerPixel;
  }

  rowUnder(event) {
    const y = event.offsetY - AXIS + this.scroller.scrollTop;
    const lane = this.model.lanes.find(({ top }) => top <= y && y < top + LANE);
    if (!lane || event.offsetX < GUTTER || event.offsetY < AXIS) return NONE;
    return this.model.rowAt(lane, this.timeAt(event), 3 * this.cyclesPerPixel);
  }

  describe(row, event) {
    const { model } = this;
    const tooltip = byId("tooltip");
    tooltip.hidden = row === NONE;
    this.canvas.style.cursor = row === NONE ? "grab" : "pointer";
    if (row === NONE) return;
    const cycles = counted(model.rows.duration[row], "cycle");
    tooltip.textContent = `${model.name(row)} · ${cycles} · ${lineName(model.location(row))}`;
    const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20);
    Object.assign(tooltip.style, { left: `${left}px`, top: `${event.clientY + 18}px` });
  }

  show(from, span) {
    span = clamp(span, FEWEST_CYCLES, this.length);
    this.view.from = clamp(from, 0, this.length - span);
    this.view.to = this.view.from + span;
    this.redraw();
  }

  zoom(factor, about = this.view.from + this.span / 2) {
    const span = clamp(this.span / factor, FEWEST_CYCLES, this.length);
    this.show(about - ((about - this.view.from) * span) / this.span, span);
  }

  select(row) {
    this.view.selected = row;
    this.onSelect(row);
    this.redraw();
  }

  step(direction) {
    const { model, view } = this;
    const row = view.selected + direction;
    if (view.selected !== NONE && model.seriesIndex(row) !== model.seriesIndex(view.selected))
      return;
    this.reveal(Math.max(row, 0), this.span);
  }

  // Select a row, and bring it to the middle of the screen with its surroundings.
  reveal(row, span = Math.max(400, 8 * this.model.rows.duration[row])) {
    const { end, duration } = this.model.rows;
    const { scroller } = this;
    const lane = this.model.laneOf(row);
    const y = lane.top - scroller.scrollTop;
    if (y < 0 || y > scroller.clientHeight - AXIS - LANE) this.scrollToCore(lane.core);
    this.show(end[row] - duration[row] / 2 - span / 2, span);
    this.select(row);
    byId("timeline-card").scrollIntoView({ block: "nearest" });
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      if (this.canvas.clientWidth <= GUTTER) return;
      const condensed = this.painter.paint({
        ...this.view,
        scroll: this.scroller.scrollTop,
        path: byId("show-path").checked,
        arrows: byId("show-arrows").checked,
      });
      const [from, to] = [this.view.from, Math.min(this.view.to, report.cycles)];
      const microseconds = +((to - from) / report.clockMhz).toPrecision(3);
      byId("range").textContent = `cycles ${number(from)} to ${number(to)} (${microseconds} µs)`;
      byId("detail").textContent = condensed
        ? "Dense lanes show how busy they are: zoom in for single instructions and arrows"
        : "";
    });
  }
}
