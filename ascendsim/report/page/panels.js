// The panels around the timeline. `goTo(location, row)` brings an instruction or a line into view.

const MOST_PATH_SHARES = 7;
const BUFFER_COLOURS = ["MTE2", "V", "MTE3", "FIX", "MTE1"];
const PATH_CAUSES = {
  issue: "issuing",
  "full queue": "issuing",
  setup: "set-up of",
};

function showHeader() {
  byId("launch").textContent = report.launch;
  const count = (severity) => report.tally[severity];
  const present = ["error", "warning"].filter(count);
  byId("status").textContent =
    present.map((each) => counted(count(each), each)).join(", ") || "no findings";
  byId("status").className = present[0] ?? "ok";
  for (const [title, value, remark] of report.figures) {
    byId("figures").append(
      element("div", element("small", title), element("b", value), element("small", remark)),
    );
  }
}

function showVerdict(goTo) {
  byId("headline").append(...prose(report.verdict.headline));
  for (const { problem, remedy, location } of report.verdict.advice) {
    const words = prose(problem).flatMap((part) => {
      if (!location || typeof part !== "string" || !part.includes(lineName(location)))
        return [part];
      const [before, ...after] = part.split(lineName(location));
      return [
        before,
        link(lineName(location), () => goTo(location)),
        after.join(lineName(location)),
      ];
    });
    byId("advice").append(element("li", ...words, element("b", remedy)));
  }
}

function showPipes() {
  report.pipes.forEach(({ group, pipe, utilisation, stalls }, index) => {
    if (group !== report.pipes[index - 1]?.group)
      byId("pipes").append(element("small.group", group));
    const notes = stalls
      .filter(([, share]) => share >= 0.01)
      .map(([text, share]) => `${percent(share)} ${text}`);
    const note = Object.assign(element("small.stalls", notes.join(", ")), {
      title: notes.join("\n"),
    });
    const share = element("span.number", percent(utilisation));
    byId("pipes").append(element("span", pipe), bar(utilisation, pipe), share, note);
  });
}

// The chain of calls that led to a line, innermost first.
function callerLinks(at, goTo) {
  const links = element("span");
  for (let caller = at.caller; caller; caller = caller.caller) {
    if (caller !== at.caller) links.append(" ← ");
    links.append(link(lineName(caller), () => goTo(caller, NONE)));
  }
  return links;
}

function foldedFindings(folded, unlisted, goTo) {
  const lines = folded.map(({ severity, code, message, locations }) =>
    element(
      "p",
      element(`b.${severity}`, `${severity}[${code}] `),
      ...locations.flatMap((at) => [link(lineName(at), () => goTo(at, NONE)), " "]),
      ...prose(message),
    ),
  );
  if (unlisted) lines.push(element("p.faint", `and ${number(unlisted)} more`));
  const summary = element("summary", `also ${counted(folded.length + unlisted, "finding")}`);
  return element("details", summary, ...lines);
}

function showFindings(source, goTo) {
  byId("findings-card").hidden = !report.findings.length;
  for (const finding of report.findings) {
    const { severity, code, message, count, locations, rows, notes, help } = finding;
    const { related = [], folded = [], unlisted = 0 } = finding;
    const title = element(
      "p",
      element(`b.${severity}`, `${severity}[${code}] `),
      ...prose(message),
    );
    if (count > 1) title.append(element("small", ` ${number(count)} times`));
    const labels = [...locations, ...related].map((at, index) => {
      const iteration = "iteration" in at ? `, iteration ${number(at.iteration)}` : "";
      const remark = element(
        "span.faint",
        ` ${at.core} ${at.pipe}${iteration}${at.text && ": "}`,
        ...prose(at.text),
      );
      const jump = link(lineName(at), () => goTo(at, rows[index]));
      const label = element("div.label", jump, remark, element("code", source.text(at)));
      if (at.caller) label.append(element("small", "called from ", callerLinks(at, goTo)));
      return label;
    });
    const remarks = [...notes.map((note) => ["note", note]), ...(help ? [["help", help]] : [])];
    const lines = remarks.map(([kind, text]) =>
      element("p", element("b", `${kind}: `), ...prose(text)),
    );
    if (folded.length) lines.push(foldedFindings(folded, unlisted, goTo));
    byId("findings").append(element("div.finding", title, ...labels, ...lines));
  }
  const more = report.tally.error + report.tally.warning - report.findings.length;
  if (more) byId("findings").append(element("p.faint", `and ${number(more)} more`));
}

function showCriticalPath(goTo) {
  const shares = report.analysis.critical_path.filter(
    ({ cycles }) => cycles >= report.cycles / 200,
  );
  byId("path-card").hidden = !shares.length;
  for (const { location, pipe, name, cause, cycles } of shares.slice(0, MOST_PATH_SHARES)) {
    const cells = [
      element("td", element("span.faint", `${PATH_CAUSES[cause] ?? pipe} `), element("code", name)),
      element(
        "td",
        link(lineName(location), () => goTo(location)),
      ),
      element("td.number", percent(cycles / report.cycles)),
      element("td", bar(cycles / report.cycles, pipe)),
    ];
    byId("path").append(element("tr", ...cells));
  }
}

function showMemories() {
  byId("memories-card").hidden = !report.analysis.memories.length;
  for (const { space, peak, capacity } of report.analysis.memories) {
    const map = element("div.map");
    const levels = []; // where the last buffer on each ends: buffers that share bytes are stacked
    const families = [];
    for (const { start, stop, name } of report.buffers.filter((buffer) => buffer.space === space)) {
      const free = levels.findIndex((end) => end <= start);
      const level = free === NONE ? levels.length : free;
      levels[level] = stop;
      const family = name.replace(/\[\d+\]$/, "");
      if (!families.includes(family)) families.push(family);
      const colour = name ? BUFFER_COLOURS[families.indexOf(family) % BUFFER_COLOURS.length] : "S";
      const label = `${name || `0x${start.toString(16)}`} · ${size(stop - start)}`;
      const box = Object.assign(element("div", element("span", label)), {
        title: `${label}, bytes ${start} to ${stop}`,
      });
      Object.assign(box.style, {
        left: `${(100 * start) / capacity}%`,
        width: `${(100 * (stop - start)) / capacity}%`,
        top: `${28 * level}px`,
        background: `var(--${colour})`,
      });
      map.append(box);
    }
    map.style.height = `${28 * Math.max(levels.length, 1) - 2}px`;
    const title = element(
      "div",
      element("b", space),
      element("small", ` ${size(peak)} of ${size(capacity)}`),
    );
    byId("memories").append(element("div.memory", title, map));
  }
}

function showInsertions(goTo) {
  byId("insertions-card").hidden = !report.insertions.length;
  for (const { location, src, dst, count } of report.insertions) {
    const what = src === dst ? `a barrier on ${src}` : `a flag from ${src} to ${dst}`;
    const where = element(
      "td",
      `${what} before `,
      link(lineName(location), () => goTo(location)),
    );
    byId("insertions").append(
      element("tr", where, element("td.number.faint", counted(count, "time"))),
    );
  }
}

function showSelection(model, row, source, goTo) {
  const panel = byId("selection");
  if (row === NONE) {
    panel.replaceChildren(
      element("p.faint", "Click an instruction for its operands and its source line."),
    );
    return;
  }
  const { op, block, end, duration, queued, delay, address, waker } = model.rows;
  const [name, operands, nbytes] = model.ops[op[row]];
  const [lane, at, setter] = [model.laneOf(row), model.location(row), waker[row]];
  const list = (pairs) =>
    element("dl", ...pairs.flatMap(([key, value]) => [element("dt", key), element("dd", value)]));
  const setterName = () =>
    `${model.laneOf(setter).core} ${model.laneOf(setter).pipe}, ${lineName(model.location(setter))}`;
  const facts = [
    [
      "cycles",
      `${number(end[row] - duration[row])} to ${number(end[row])} (${number(duration[row])})`,
    ],
    ["called from", at.caller && callerLinks(at, goTo)],
    ["queued for", queued[row] > 0 && counted(queued[row], "cycle")],
    [
      lane.pipe === "V" ? "bank conflicts" : "lost to other cores",
      delay[row] && counted(delay[row], "cycle"),
    ],
    ["moves", nbytes && size(nbytes)],
    ["GM address", address[row] && `0x${address[row].toString(16)}`],
    ["set by", setter !== NONE && link(setterName(), () => goTo(model.location(setter), setter))],
  ];
  const pairs = operands ? operands.split(/, (?=\w+=)/).map((pair) => pair.split(/=(.*)/s)) : [];
  panel.replaceChildren(
    element("h3", name),
    element("p.faint", `${lane.core} · ${lane.pipe} · block ${block[row]}`),
    link(lineName(at), () => goTo(at, NONE)),
    element("code", source.text(at)),
    list(facts.filter(([, value]) => value)),
    list(pairs.map(([key, value]) => [key, element("code", value)])),
  );
}
