// Each unit's arithmetic rate against its two limits: its own peak, and the memory system.

const PLOT = { left: 56, right: 508, top: 12, bottom: 222 };

function drawRoofline({ compute, bandwidth: [l2, hbm] }) {
  const svg = byId("roofline");
  byId("roofline-card").hidden = !compute.length || !l2.nbytes;
  if (byId("roofline-card").hidden) return;

  const add = (tag, attributes, text = "") => {
    const node = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    svg.append(node);
  };
  const intensity = (unit) => unit.operations / l2.nbytes;
  const ridges = compute.flatMap((unit) =>
    [l2, hbm].map((level) => unit.peak_gflop_per_s / level.peak_gb_per_s),
  );
  const across = decades([...compute.map(intensity), ...ridges]);
  const up = decades(compute.flatMap((unit) => [unit.gflop_per_s, unit.peak_gflop_per_s]));
  const x = logScale(across, PLOT.left, PLOT.right);
  const y = logScale(up, PLOT.bottom, PLOT.top);

  for (const value of across) {
    add("line", { class: "grid", x1: x(value), x2: x(value), y1: PLOT.top, y2: PLOT.bottom });
    add("text", { x: x(value), y: PLOT.bottom + 14, "text-anchor": "middle" }, abbreviated(value));
  }
  for (const value of up) {
    add("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) });
    add(
      "text",
      { x: PLOT.left - 6, y: y(value) + 4, "text-anchor": "end" },
      abbreviated(value * 1e9),
    );
  }
  const middle = { "text-anchor": "middle" };
  add(
    "text",
    { x: (PLOT.left + PLOT.right) / 2, y: 254, ...middle },
    "operations per byte of GM traffic",
  );
  add("text", { transform: `translate(10 ${PLOT.bottom / 2}) rotate(-90)`, ...middle }, "FLOP/s");

  const roof = (colour, [x1, y1], [x2, y2]) =>
    add("line", {
      class: "roof",
      style: `stroke: var(--${colour})`,
      x1: x(x1),
      y1: y(y1),
      x2: x(x2),
      y2: y(y2),
    });
  const highest = Math.max(...compute.map((unit) => unit.peak_gflop_per_s));
  for (const [level, colour, shift] of [
    [l2, "MTE1", -1],
    [hbm, "MTE2", 1],
  ]) {
    const rate = level.peak_gb_per_s;
    const [low, high] = [Math.max(across[0], up[0] / rate), highest / rate];
    roof(colour, [low, low * rate], [high, highest]);
    const along = Math.sqrt(low * high);
    const place = { x: x(along) + 8 * shift, y: y(along * rate) + 4 + 4 * shift };
    add("text", { ...place, "text-anchor": shift < 0 ? "end" : "start" }, level.level);
  }
  for (const unit of compute) {
    const [name, peak] = [unit.pipe === "M" ? "cube" : "vector", unit.peak_gflop_per_s];
    roof(unit.pipe, [peak / l2.peak_gb_per_s, peak], [across.at(-1), peak]);
    const rates = `${abbreviated(unit.gflop_per_s * 1e9)} of ${abbreviated(peak * 1e9)}`;
    const line = PLOT.top + 14 * (compute.indexOf(unit) + 1);
    add("text", { x: PLOT.left + 8, y: line }, `${name}: ${rates}`);
    const [cx, cy] = [x(intensity(unit)), y(unit.gflop_per_s)];
    add("circle", { class: "point", cx, cy, r: 5 });
    add("text", { class: "point", x: cx + 8, y: cy + 12 }, name);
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

function abbreviated(value) {
  const thousands = clamp(Math.floor(Math.log10(value) / 3 + 1e-9), 0, 5);
  return `${+(value / 1000 ** thousands).toPrecision(3)}${["", "k", "M", "G", "T", "P"][thousands]}`;
}
