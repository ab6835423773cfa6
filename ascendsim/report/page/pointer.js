// The mouse and fingers on the timeline. A plain wheel or an upright swipe is left to the page.

const DRAG_FROM = 4; // pixels
const PIXELS_PER_LINE = 30;

function bindPointer(timeline) {
  const { canvas, model, view } = timeline;
  const pointers = new Map();
  let grip = null;

  const pointOf = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  const timeAt = (x) => view.from + (x - GUTTER) * timeline.cyclesPerPixel;

  function rowUnder(event) {
    const { x, y } = pointOf(event);
    if (x < GUTTER || y < AXIS) return NONE;
    const { end, row } = model.path;
    if (y < view.header) return row[firstAbove(end, timeAt(x), 0, end.length)] ?? NONE;
    const depth = y - view.header + view.scroll;
    const track = model.tracks.find(({ top }) => top <= depth && depth < top + view.pitch);
    const slack = (event.pointerType === "touch" ? 8 : 3) * timeline.cyclesPerPixel;
    return track ? model.rowAt(track, timeAt(x), slack) : NONE;
  }

  // The middle of the pointers that are down, and how far apart they are.
  function hand() {
    const [a, b = a] = pointers.values();
    const spread = a === b ? 1 : Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1);
    return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread };
  }

  function takeHold(moved) {
    const now = pointers.size && hand();
    grip = now && { ...now, time: timeAt(now.x), span: timeline.span, scroll: view.scroll, moved };
  }

  function drag(event) {
    const { x, y, spread } = hand();
    grip.moved ||= Math.hypot(x - grip.x, y - grip.y) > DRAG_FROM;
    if (!grip.moved) return;
    const span = clamp((grip.span * grip.spread) / spread, FEWEST_CYCLES, timeline.widest);
    timeline.show(grip.time - ((x - GUTTER) * span) / (canvas.clientWidth - GUTTER), span);
    if (event.pointerType !== "touch" || pointers.size > 1)
      timeline.scrollTo(grip.scroll - y + grip.y);
  }

  function describe(row, event) {
    const tooltip = byId("tooltip");
    tooltip.hidden = row === NONE || event.pointerType === "touch";
    canvas.style.cursor = row === NONE ? "grab" : "pointer";
    if (tooltip.hidden) return;
    const fate = model.unfinished.get(row)?.text ?? counted(model.rows.duration[row], "cycle");
    tooltip.textContent = `${model.name(row)} · ${fate} · ${lineName(model.location(row))}`;
    const left = Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20));
    Object.assign(tooltip.style, { left: `${left}px`, top: `${event.clientY + 18}px` });
  }

  function release(event) {
    pointers.delete(event.pointerId);
    takeHold(true);
  }

  function roll(event) {
    const { x } = pointOf(event);
    const [dx, dy] = [event.deltaX, event.deltaY].map(
      (d) => d * (event.deltaMode ? PIXELS_PER_LINE : 1),
    );
    // A pinch on a touchpad arrives as a wheel with Ctrl, in much smaller steps.
    if (event.ctrlKey || event.metaKey)
      timeline.zoom(Math.exp(-clamp(dy, -40, 40) / 100), timeAt(x));
    else if (event.shiftKey || Math.abs(dx) > Math.abs(dy))
      timeline.show(view.from + (dx || dy) * timeline.cyclesPerPixel, timeline.span);
    else return;
    event.preventDefault();
  }

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    pointers.set(event.pointerId, pointOf(event));
    canvas.setPointerCapture(event.pointerId);
    takeHold(pointers.size > 1);
  };
  canvas.onpointermove = (event) => {
    describe(grip ? NONE : rowUnder(event), event);
    if (!pointers.has(event.pointerId)) return;
    pointers.set(event.pointerId, pointOf(event));
    drag(event);
  };
  canvas.onpointerup = (event) => {
    if (grip && !grip.moved) {
      canvas.focus({ preventScroll: true });
      timeline.light(null);
      timeline.select(rowUnder(event));
    }
    release(event);
  };
  canvas.onpointercancel = release;
  canvas.onpointerleave = (event) => describe(NONE, event);
  addEventListener("scroll", () => (byId("tooltip").hidden = true));
  canvas.addEventListener("wheel", roll, { passive: false });
  const keepPinch = (event) =>
    event.touches.length > 1 && event.cancelable && event.preventDefault();
  canvas.addEventListener("touchmove", keepPinch, { passive: false });
}
