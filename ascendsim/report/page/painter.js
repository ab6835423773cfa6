// Drawing the timeline. A frame costs what is on screen, however long the run is.

const GUTTER = 104;
const AXIS = 24;
const LANE = 24;
const CORE_GAP = 8;
const BOX_TOP = 2;
const BOX = 17;
const PIXELS_PER_BOX = 4; // any denser, and a lane shows coverage instead of instructions
const PIXELS_PER_ARROW = 24;

class Painter {
  constructor(canvas, model) {
    Object.assign(this, { canvas, model, context: canvas.getContext("2d") });
    this.readTheme();
  }

  readTheme() {
    const style = getComputedStyle(document.documentElement);
    const theme = {};
    this.theme = (name) => (theme[name] ??= style.getPropertyValue(`--${name}`));
    const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
    const pen = tile.getContext("2d");
    pen.fillStyle = this.theme("wait");
    for (let i = 0; i < 6; i++) pen.fillRect(i, 5 - i, 1, 1);
    pen.globalAlpha = 0.22;
    pen.fillRect(0, 0, 6, 6);
    this.hatch = this.context.createPattern(tile, "repeat");
  }

  x(time) {
    return GUTTER + (time - this.view.from) * this.scale;
  }

  y(lane) {
    return AXIS + lane.top - this.view.scroll;
  }

  // Gives whether any lane was too dense to show its instructions one by one.
  paint(view) {
    const { canvas, context, model } = this;
    [this.view, this.width, this.height] = [view, canvas.clientWidth, canvas.clientHeight];
    this.scale = (this.width - GUTTER) / (view.to - view.from);
    this.condensed = false;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";
    context.font = `11px ${this.theme("sans")}`;

    const lanes = model.lanes.filter((lane) => this.y(lane) > 0 && this.y(lane) < this.height);
    for (const lane of lanes) this.band(lane, this.width);
    for (const time of this.ticks()) this.fill("rule", Math.round(this.x(time)), 0, 1, this.height);
    for (const lane of lanes) {
      this.series(lane, lane.waits, this.hatch);
      this.series(lane, lane.work, this.theme(lane.pipe), true);
      this.sets(lane);
    }
    if (view.arrows) for (const lane of lanes) this.arrows(lane);
    if (view.path) this.path();
    if (view.selected !== NONE) this.selection(view.selected);
    this.gutter(lanes);
    this.axis();
    return this.condensed;
  }

  fill(colour, ...rectangle) {
    this.context.fillStyle = this.theme(colour);
    this.context.fillRect(...rectangle);
  }

  text(colour, text, x, y) {
    this.context.fillStyle = this.theme(colour);
    this.context.fillText(text, x, y);
  }

  band(lane, width) {
    const above = lane.first ? CORE_GAP / 2 : 0;
    this.fill(lane.shaded ? "band" : "card", 0, this.y(lane) - above, width, LANE + CORE_GAP);
    if (lane.first) this.fill("rule", 0, this.y(lane) - above - 1, width, 1);
  }

  ticks() {
    const least = Math.max(1, 90 / this.scale);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
    const ticks = [];
    for (let n = Math.ceil(this.view.from / step); n * step < this.view.to; n++)
      ticks.push(n * step);
    return ticks;
  }

  axis() {
    this.fill("card", 0, 0, this.width, AXIS);
    this.fill("rule", 0, AXIS - 1, this.width, 1);
    this.text("faint", "cycle", 8, AXIS / 2);
    for (const time of this.ticks()) {
      const [x, label] = [Math.round(this.x(time)), number(time)];
      this.fill("rule", x, 6, 1, AXIS - 6);
      const fits = x + 4 + this.context.measureText(label).width < this.width;
      if (fits) this.text("faint", label, x + 4, AXIS / 2);
    }
  }

  gutter(lanes) {
    for (const lane of lanes) this.band(lane, GUTTER);
    for (const lane of lanes) {
      const middle = this.y(lane) + BOX_TOP + BOX / 2;
      if (lane.first) this.text("ink", lane.core, 8, middle);
      this.fill(lane.pipe, 52, middle - 4, 4, 8);
      this.text("faint", lane.pipe, 61, middle);
    }
    this.fill("rule", GUTTER - 1, 0, 1, this.height);
  }

  visible(series) {
    return this.model.within(series, this.view.from, this.view.to);
  }

  // The left edge and the width of a span, cut to the screen.
  span(from, to) {
    const left = Math.max(this.x(from), GUTTER - 4);
    return [left, Math.max(Math.min(this.x(to), this.width + 4) - left, 0)];
  }

  series(lane, series, paint, named = false) {
    const { context, model } = this;
    const [first, last] = this.visible(series);
    const top = this.y(lane) + BOX_TOP;
    context.fillStyle = paint;
    if ((last - first) * PIXELS_PER_BOX > this.width) return this.coverage([first, last], top);
    const labels = [];
    for (let row = first; row < last; row++) {
      const [left, width] = this.span(model.begin[row], model.rows.end[row]);
      if (named || width)
        context.fillRect(left, top, width > 3 ? width - 1 : Math.max(width, 0.7), BOX);
      if (named && width > 28) labels.push([model.name(row), Math.max(left, GUTTER), left + width]);
    }
    context.fillStyle = "#fff";
    for (const [name, left, right] of labels) {
      const room = (right - left - 8) / context.measureText(name).width;
      const letters = Math.floor(name.length * room) - 2;
      const label = room >= 1 ? name : `${name.slice(0, letters)}…`;
      if (room >= 1 || letters > 3) context.fillText(label, left + 4, top + BOX / 2 + 0.5);
    }
  }

  // Each column of pixels is as tall as the share of its cycles that the series fills.
  coverage(series, top) {
    const { context, model, scale, view } = this;
    this.condensed = true;
    let before = model.filledBy(series, view.from);
    let [runStart, runHeight] = [GUTTER, 0];
    for (let x = GUTTER; x <= this.width; x++) {
      const after = model.filledBy(series, view.from + (x + 1 - GUTTER) / scale);
      const height =
        x < this.width ? Math.ceil(Math.min((after - before) * scale, 1) * BOX - 1e-6) : 0;
      if (height !== runHeight) {
        if (runHeight > 0)
          context.fillRect(runStart, top + BOX - runHeight, x - runStart, runHeight);
        [runStart, runHeight] = [x, height];
      }
      before = after;
    }
  }

  sets(lane) {
    const [first, last] = this.visible(lane.sets);
    if ((last - first) * PIXELS_PER_ARROW > this.width) return;
    for (let row = first; row < last; row++) {
      this.fill("faint", this.x(this.model.rows.end[row]) - 1, this.y(lane) + BOX_TOP, 1, BOX);
    }
  }

  // Only waits that blocked get an arrow: the others changed nothing.
  arrows(lane) {
    const { waker, duration } = this.model.rows;
    const [first, last] = this.visible(lane.waits);
    if ((last - first) * PIXELS_PER_ARROW > this.width) return;
    for (let row = first; row < last; row++) {
      if (waker[row] !== NONE && duration[row]) this.arrow(waker[row], row, "faint");
    }
  }

  arrow(source, target, colour) {
    const { context, model } = this;
    const [from, to] = [model.laneOf(source), model.laneOf(target)];
    const down = to.top > from.top ? 1 : -1;
    const middle = BOX_TOP + BOX / 2;
    const [x0, y0] = [this.x(model.rows.end[source]), this.y(from) + middle];
    const [x1, y1] = [this.x(model.rows.end[target]), this.y(to) + middle - (down * BOX) / 2];
    context.strokeStyle = context.fillStyle = this.theme(colour);
    context.setLineDash(from.core === to.core || x1 - x0 > 4 * this.width ? [] : [4, 3]);
    context.beginPath();
    context.moveTo(x0, y0);
    context.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2 - 8 * down, x1, y1 - 4 * down);
    context.stroke();
    context.setLineDash([]);
    context.beginPath();
    context.moveTo(x1, y1 + down);
    context.lineTo(x1 - 3, y1 - 5 * down);
    context.lineTo(x1 + 3, y1 - 5 * down);
    context.fill();
  }

  // Of the steps that share a column of pixels, only one is drawn.
  path() {
    const { lane, start, end } = this.model.path;
    const { from, to } = this.view;
    let step = firstAbove(end, from, 0, end.length);
    const sparse = (firstAbove(end, to, 0, end.length) - step) * PIXELS_PER_BOX < this.width;
    let previous = null;
    while (step < end.length && start[step] < to) {
      const y = this.y(this.model.lanes[lane[step]]) + BOX_TOP + BOX + 1;
      const [left, width] = this.span(start[step], end[step]);
      this.fill("path", left, y, Math.max(width, 1), 2);
      if (sparse && previous !== null) {
        this.fill("path", left - 0.5, Math.min(previous, y), 1, Math.abs(y - previous) + 2);
      }
      previous = y;
      step = sparse ? step + 1 : firstAbove(end, end[step] + 1 / this.scale, step + 1, end.length);
    }
  }

  selection(row) {
    const { context, model } = this;
    const { end, duration, waker } = model.rows;
    const [left, width] = this.span(end[row] - duration[row], end[row]);
    if (waker[row] !== NONE) this.arrow(waker[row], row, "ink");
    context.strokeStyle = this.theme("ink");
    context.lineWidth = 2;
    context.strokeRect(left - 1, this.y(model.laneOf(row)) + BOX_TOP - 1, width + 1, BOX + 2);
  }
}
