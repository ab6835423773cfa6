// Drawing the timeline. A frame costs what is on screen, however long the run is.

const GUTTER = 92;
const AXIS = 24;
const TRACK = 24;
const ROOMY_TRACK = 38; // where there are few
const CORE_GAP = 8;
const BOX = 17;
const PIXELS_PER_BOX = 4; // any denser, and a track shows coverage instead of instructions
const PIXELS_PER_ARROW = 24;
const DIMMED = 0.25;

class Painter {
  constructor(canvas, model) {
    Object.assign(this, { canvas, model, context: canvas.getContext("2d") });
    this.readTheme();
  }

  readTheme() {
    const style = getComputedStyle(document.documentElement);
    const theme = {};
    this.theme = (name) => (theme[name] ??= style.getPropertyValue(`--${name}`));
    this.hatch = this.hatching("wait");
  }

  hatching(colour) {
    const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
    const pen = tile.getContext("2d");
    pen.fillStyle = this.theme(colour);
    for (let i = 0; i < 6; i++) pen.fillRect(i, 5 - i, 1, 1);
    pen.globalAlpha = 0.22;
    pen.fillRect(0, 0, 6, 6);
    return this.context.createPattern(tile, "repeat");
  }

  x(time) {
    return GUTTER + (time - this.view.from) * this.scale;
  }

  y(track) {
    return this.view.header + track.top - this.view.scroll;
  }

  boxTop(track) {
    return this.y(track) + (this.view.pitch - TRACK) / 2 + 2;
  }

  centre(row) {
    return this.boxTop(this.model.trackOf(row)) + BOX / 2;
  }

  // Gives whether any track was too dense to show its instructions one by one.
  paint(view) {
    const { canvas, context } = this;
    [this.view, this.width, this.height] = [view, canvas.clientWidth, canvas.clientHeight];
    this.scale = (this.width - GUTTER) / (view.to - view.from);
    this.condensed = false;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.textBaseline = "middle";
    context.font = `11px ${this.theme("sans")}`;

    const tracks = view.tracks.filter((track) => this.y(track) > 0 && this.y(track) < this.height);
    for (const track of tracks) this.band(track, this.width);
    for (const time of this.ticks()) this.fill("rule", Math.round(this.x(time)), 0, 1, this.height);
    for (const track of tracks) {
      this.series(track, track.waits, this.hatch);
      this.series(track, track.work, this.theme(track.pipe), true);
      this.sets(track);
    }
    if (view.arrows) for (const track of tracks) this.arrows(track);
    if (view.path) this.path();
    paintOverlays(this, view);
    this.gutter(tracks);
    this.axis();
    if (view.header > AXIS) this.pathStrip();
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

  // Text within a box, shortened to fit.
  caption(colour, text, left, right, y) {
    left = Math.max(left, GUTTER);
    const room = (right - left - 8) / this.context.measureText(text).width;
    const letters = Math.floor(text.length * room) - 2;
    if (room >= 1) this.text(colour, text, left + 4, y + 0.5);
    else if (letters > 3) this.text(colour, `${text.slice(0, letters)}…`, left + 4, y + 0.5);
  }

  band(track, width) {
    const above = track.first ? CORE_GAP / 2 : 0;
    this.fill(
      track.shaded ? "band" : "card",
      0,
      this.y(track) - above,
      width,
      this.view.pitch + CORE_GAP,
    );
    if (track.first) this.fill("rule", 0, this.y(track) - above - 1, width, 1);
  }

  ticks() {
    const least = Math.max(1, 90 / this.scale);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].find((factor) => factor * power >= least) * power;
    const [ticks, last] = [[], Math.min(this.view.to, report.cycles)];
    for (let n = Math.ceil(this.view.from / step); n * step < last; n++) ticks.push(n * step);
    return ticks;
  }

  axis() {
    this.fill("card", 0, 0, this.width, AXIS);
    this.fill("rule", 0, AXIS - 1, this.width, 1);
    this.text("faint", "cycle", 6, AXIS / 2);
    const edge = this.model.stuck.length ? Math.min(this.x(report.cycles), this.width) : this.width;
    this.caption("error", "for ever →", edge, this.width, AXIS / 2);
    for (const time of this.ticks()) {
      const [x, label] = [Math.round(this.x(time)), number(time)];
      this.fill("rule", x, 6, 1, AXIS - 6);
      const fits = x + 4 + this.context.measureText(label).width < edge;
      if (fits) this.text("faint", label, x + 4, AXIS / 2);
    }
  }

  gutter(tracks) {
    for (const track of tracks) this.band(track, GUTTER);
    const topmost = tracks.find((track) => this.boxTop(track) >= this.view.header);
    for (const track of tracks) {
      const middle = this.boxTop(track) + BOX / 2;
      if (track.first || track === topmost) this.text("ink", track.core, 6, middle);
      this.fill(track.pipe, 44, middle - 4, 4, 8);
      this.text("faint", track.pipe, 52, middle);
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

  series(track, series, paint, named = false) {
    const { context, model } = this;
    const [first, last] = this.visible(series);
    const top = this.boxTop(track);
    context.fillStyle = paint;
    if ((last - first) * PIXELS_PER_BOX > this.width) return this.coverage([first, last], top);
    const labels = [];
    for (let row = first; row < last; row++) {
      const [left, width] = this.span(model.begin[row], model.rows.end[row]);
      if (!named && (!width || model.unfinished.has(row))) continue;
      const isLit = this.view.lit?.has(model.rows.site[row]) ?? true;
      context.globalAlpha = isLit ? 1 : DIMMED;
      context.fillRect(left, top, width > 3 ? width - 1 : Math.max(width, 0.7), BOX);
      if (named && isLit && width > 28) labels.push([model.name(row), left, left + width]);
    }
    context.globalAlpha = 1;
    for (const label of labels) this.caption("on-pipe", ...label, top + BOX / 2);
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

  sets(track) {
    const [first, last] = this.visible(track.sets);
    if ((last - first) * PIXELS_PER_ARROW > this.width) return;
    for (let row = first; row < last; row++) {
      this.fill("faint", this.x(this.model.rows.end[row]) - 1, this.boxTop(track), 1, BOX);
    }
  }

  // Only waits that blocked get an arrow: the others changed nothing.
  arrows(track) {
    const { waker, duration } = this.model.rows;
    const [first, last] = this.visible(track.waits);
    if ((last - first) * PIXELS_PER_ARROW > this.width) return;
    for (let row = first; row < last; row++) {
      const blocked = waker[row] !== NONE && duration[row] && !this.model.unfinished.has(row);
      if (blocked) this.flagArrow(waker[row], row, "faint");
    }
  }

  flagArrow(set, wait, colour) {
    const { model } = this;
    const [x0, x1] = [set, wait].map((row) => this.x(model.rows.end[row]));
    const isRemote = model.trackOf(set).core !== model.trackOf(wait).core;
    this.arrow(x0, this.centre(set), x1, this.centre(wait), colour, isRemote);
  }

  // From the middle of one track to the edge of another.
  arrow(x0, y0, x1, target, colour, dashed = false) {
    const { context } = this;
    const down = target > y0 ? 1 : -1;
    const y1 = target - (down * BOX) / 2;
    context.strokeStyle = context.fillStyle = this.theme(colour);
    context.setLineDash(dashed && Math.abs(x1 - x0) < 4 * this.width ? [4, 3] : []);
    context.beginPath();
    context.moveTo(x0, y0);
    context.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2 - 8 * down, x1, y1 - 4 * down);
    context.stroke();
    context.setLineDash([]);
    context.beginPath();
    context.moveTo(x1, y1 + down);
    context.lineTo(x1 - 3.5, y1 - 5 * down);
    context.lineTo(x1 + 3.5, y1 - 5 * down);
    context.fill();
  }

  // The critical path's steps in view. Of those that share a column of pixels, only one is given.
  *steps() {
    const { track, start, end } = this.model.path;
    const { from, to } = this.view;
    let step = firstAbove(end, from, 0, end.length);
    const sparse = firstAbove(end, to, 0, end.length) - step < this.width;
    while (step < end.length && start[step] < to) {
      const next = sparse
        ? step + 1
        : firstAbove(end, end[step] + 1 / this.scale, step + 1, end.length);
      let [left, width] = this.span(start[step], end[next - 1]);
      if (!sparse || width < 1)
        [left, width] = [Math.floor(left), Math.ceil(left + width) - Math.floor(left)];
      yield { step, track: this.model.tracks[track[step]], left, width, sparse };
      step = next;
    }
  }

  path() {
    let previous = null;
    for (const { track, left, width, sparse } of this.steps()) {
      const y = this.boxTop(track) + BOX + 1;
      this.fill("path", left, y, width, 2);
      if (sparse && previous !== null) {
        this.fill("path", left - 0.5, Math.min(previous, y), 1, Math.abs(y - previous) + 2);
      }
      previous = y;
    }
  }

  // The critical path once more, under the axis, where it stays whichever cores are in view.
  pathStrip() {
    const { model } = this;
    const [top, middle] = [AXIS + 3, AXIS + 3 + BOX / 2];
    this.fill("card", 0, AXIS, this.width, TRACK);
    for (const { step, track, left, width } of this.steps()) {
      this.fill(track.pipe, left, top, width > 6 ? width - 1 : width, BOX);
      const name = `${track.core} ${track.pipe === "S" ? "S" : model.name(model.path.row[step])}`;
      if (width > 48) this.caption("on-pipe", name, left, left + width, middle);
    }
    this.fill("card", 0, AXIS, GUTTER, TRACK);
    this.text("error", "critical path", 6, middle);
    this.fill("faint", 0, AXIS + TRACK - 1, this.width, 1);
  }
}
