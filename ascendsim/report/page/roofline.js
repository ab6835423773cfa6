// Each unit's arithmetic rate against its two limits: its own peak, and the memory system.

const ROOFLINE_HEIGHT = 270;

function showRoofline() {
  const { compute, bandwidth } = report.analysis;
  const units = compute.filter((unit) => unit.gflop_per_s > 0 && unit.operations > 0);
  const card = byId("roofline-card");
  card.hidden = !units.length || !(bandwidth[0].nbytes > 0);
  // It is drawn to its width, so that its text keeps its size.
  const draw = () => drawRoofline(byId("roofline"), units, bandwidth);
  if (!card.hidden) onResize(card, draw);
}

function drawRoofline(svg, units, [l2, hbm]) {
  const [left, right, top, bottom] = [52, svg.clientWidth - 10, 8, ROOFLINE_HEIGHT - 36];
  const add = (tag, attributes, text = "") => {
    const node = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    svg.append(node);
  };
  const write = (text, x, y, anchor, more = {}) =>
    add("text", { x, y, "text-anchor": anchor, ...more }, text);
  const intensity = (unit) => unit.operations / l2.nbytes;
  const ridges = units.flatMap((unit) =>
    [l2, hbm].map((level) => unit.peak_gflop_per_s / level.peak_gb_per_s),
  );
  const across = decades([...units.map(intensity), ...ridges]);
  const up = decades(units.flatMap((unit) => [unit.gflop_per_s, unit.peak_gflop_per_s]));
  const [x, y] = [logScale(across, left, right), logScale(up, bottom, top)];

  svg.replaceChildren();
  for (const value of across) {
    add("line", { class: "grid", x1: x(value), x2: x(value), y1: top, y2: bottom });
    write(abbreviated(value), x(value), bottom + 14, "middle");
  }
  for (const value of up) {
    add("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) });
    write(abbreviated(value * 1e9), left - 6, y(value) + 4, "end");
  }
  write("operations per byte of GM traffic", (left + right) / 2, bottom + 32, "middle");
  write("FLOP/s", -bottom / 2, 10, "middle", { transform: "rotate(-90)" });

  const highest = Math.max(...units.map((unit) => unit.peak_gflop_per_s));
  for (const level of [l2, hbm]) {
    const rate = level.peak_gb_per_s;
    const [low, high] = [Math.max(across[0], up[0] / rate), highest / rate];
    const [x1, y1, x2, y2] = [x(low), y(low * rate), x(high), y(highest)];
    add("line", { class: "roof", x1, y1, x2, y2 });
    const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
    const along = { class: "roof-label", transform: `rotate(${degrees} ${x1} ${y1})` };
    const name = `${level.level} ${abbreviated(rate * 1e9, " ")}B/s`;
    write(name, x1 + 16, y1 + (level === l2 ? -6 : 14), "start", along);
  }
  for (const unit of units) {
    const [name, peak] = [unit.pipe === "M" ? "cube" : "vector", unit.peak_gflop_per_s];
    const ends = { x1: x(peak / l2.peak_gb_per_s), x2: right, y1: y(peak), y2: y(peak) };
    add("line", { class: "roof", style: `stroke: var(--${unit.pipe})`, ...ends });
    const title = `${name} peak ${abbreviated(peak * 1e9, " ")}FLOP/s`;
    write(title, right - 4, y(peak) - 6, "end", { class: "roof-label" });
    const [cx, cy] = [x(intensity(unit)), y(unit.gflop_per_s)];
    add("circle", { class: "point", style: `fill: var(--${unit.pipe})`, cx, cy, r: 5 });
    const text = `${name} ${percent(unit.gflop_per_s / peak)}`;
    const side = cx > right - 80 ? -1 : 1;
    write(text, cx + 9 * side, cy + 4, side > 0 ? "start" : "end", { class: "point" });
  }
}

// Powers of ten that span `values`, with some room on both sides.
function decades(values) {
  const first = Math.floor(Math.log10(Math.min(...values) / 3));
  const last = Math.ceil(Math.log10(Math.max(...values) * 2));
  return Array.from({ length: last - first + 1 }, (_, index) => 10 ** (first + index));
}

function logScale(values, from, to) {
  return (value) =>
    from + ((to - from) * Math.log(value / values[0])) / Math.log(values.at(-1) / values[0]);
}

function abbreviated(value, gap = "") {
  const thousands = clamp(Math.floor(Math.log10(value) / 3 + 1e-9), 0, 5);
  return `${+(value / 1000 ** thousands).toPrecision(3)}${gap}${["", "k", "M", "G", "T", "P"][thousands]}`;
}
