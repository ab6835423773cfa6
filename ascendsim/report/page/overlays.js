// What is drawn over the tracks: a hang, the parts of a finding, and the selection.

const BADGE = 7.5;

function paintOverlays(painter, { finding, selected, burst, waiters }) {
  const { model, context } = painter;
  paintUnfinished(painter);
  for (const row of burst.filter((each) => each < model.trackOf(each).work[1])) {
    const [left, width] = painter.span(model.begin[row], model.rows.end[row]);
    painter.fill("ink", left, painter.centre(row) - BOX / 2 - 3, width, 2);
  }
  if (selected !== NONE) {
    context.lineWidth = 1.5;
    const waker = model.rows.waker[selected];
    if (!model.unfinished.has(selected)) {
      if (waker !== NONE) painter.flagArrow(waker, selected, "ink");
      for (const waiter of waiters) painter.flagArrow(selected, waiter, "ink");
    }
    context.lineWidth = 2;
    outline(painter, selected, "ink", model.start, 2);
  }
  if (finding) paintFinding(painter, finding);
  context.lineWidth = 1;
}

function outline(painter, row, colour, starts, margin = 0) {
  const [left, width] = painter.span(starts[row], painter.model.rows.end[row]);
  const [top, side] = [painter.centre(row) - BOX / 2 - margin, width < 2 ? 2 + margin : margin];
  painter.context.strokeStyle = painter.theme(colour);
  painter.context.strokeRect(left - side, top, width + 2 * side, BOX + 2 * margin);
}

function paintUnfinished(painter) {
  const { model, context } = painter;
  const { end, waker } = model.rows;
  const hatch = model.stuck.length && painter.hatching("stuck");
  for (const row of model.stuck) {
    const [left, width] = painter.span(model.begin[row], end[row]);
    const [y, { text }] = [painter.centre(row), model.unfinished.get(row)];
    if (y < 0 || y > painter.height + TRACK) continue;
    context.fillStyle = hatch;
    context.fillRect(left, y - BOX / 2, width, BOX);
    const room = painter.x(report.cycles + (FOR_EVER * (painter.view.to - painter.view.from)) / 2);
    painter.caption(
      "ink",
      text,
      Math.max(left, GUTTER) + 2 * BADGE,
      Math.min(room, painter.width),
      y,
    );
  }
  if (model.stuck.length) painter.fill("error", painter.x(report.cycles), 0, 0.5, painter.height);
  context.lineWidth = 1.5;
  for (const [row, { kind, time }] of model.unfinished) {
    const y = painter.centre(row);
    if (kind === "fault") pill(painter, "stopped here", painter.x(end[row]) - BADGE, y, "error");
    if (kind !== "wait") painter.fill("error", painter.x(end[row]) - 1, y - BOX / 2, 2, BOX);
    if (kind !== "wait" || waker[row] === NONE) continue;
    const awaited = model.unfinished.get(waker[row]);
    const [from, to] = [time, awaited.kind === "set" ? awaited.time : time].map((t) =>
      painter.x(t),
    );
    painter.arrow(from, y, to, painter.centre(waker[row]), "error");
    disc(painter, from, y, 2.5, "error");
  }
}

function paintFinding(painter, { labels, severity, code }) {
  const { model, context } = painter;
  const marked = labels.filter(({ row }) => row !== NONE);
  const accesses = marked.filter((label) => !label.related).map(({ row }) => row);
  const taken = [];
  context.lineWidth = 2;
  if (code === "race" && accesses.length === 2) paintPair(painter, accesses, severity);
  for (const label of marked) {
    const { row, related, text } = label;
    const [begin, end] = [model.begin[row], model.rows.end[row]].map((time) => painter.x(time));
    if (end < GUTTER || begin > painter.width) continue;
    const [colour, y] = [related ? "related" : severity, painter.centre(row)];
    // An access is numbered at its end, which leaves room for a flag that comes just before it.
    let x = related ? begin - BADGE - 3 : end + BADGE + 3;
    if (model.unfinished.has(row)) x = Math.min(begin + BADGE, end);
    else outline(painter, row, colour, model.begin);
    x = clamp(x, GUTTER + BADGE, painter.width - BADGE);
    const step = x > painter.width - 5 * BADGE ? -2 * BADGE - 1 : 2 * BADGE + 1;
    while (taken.some((other) => other.y === y && Math.abs(other.x - x) < 2 * BADGE)) x += step;
    taken.push({ x, y });
    if (related) pill(painter, text, x - BADGE, y, colour);
    disc(painter, x, y, BADGE, colour);
    context.textAlign = "center";
    painter.text("card", `${labels.indexOf(label) + 1}`, x, y + 0.5);
    context.textAlign = "start";
  }
}

// A dashed line joins two accesses that nothing orders.
function paintPair(painter, rows, colour) {
  const { model, context } = painter;
  const xs = rows.map((row) => clamp(painter.x(model.middle(row)), -1e4, 1e4));
  const ys = rows.map((row) => painter.centre(row));
  const y = Math.max(...ys) + BOX + 4;
  context.strokeStyle = painter.theme(colour);
  context.setLineDash([5, 3]);
  context.beginPath();
  context.moveTo(xs[0], ys[0] + BOX / 2);
  context.lineTo(xs[0], y);
  context.lineTo(xs[1], y);
  context.lineTo(xs[1], ys[1] + BOX / 2);
  context.stroke();
  context.setLineDash([]);
  pill(painter, "race: in no fixed order", (xs[0] + xs[1]) / 2, y, colour, true);
}

function disc(painter, x, y, radius, colour) {
  const { context } = painter;
  context.fillStyle = painter.theme(colour);
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

// A remark to the left of a point, or above or below it if there is no room.
function pill(painter, text, x, y, colour, centred = false) {
  const { context } = painter;
  if (x < GUTTER - 1 || x > painter.width) return;
  const width = context.measureText(text).width + 12;
  const left = clamp(x - (centred ? width / 2 : width + 3), GUTTER, painter.width - width);
  if (!centred && left + width > x) y += y - 2 * BOX < painter.view.header ? BOX + 1 : -BOX - 1;
  context.fillStyle = painter.theme(colour);
  context.beginPath();
  context.roundRect(left, y - 8, width, 16, 8);
  context.fill();
  painter.text("card", text, left + 6, y + 0.5);
}
