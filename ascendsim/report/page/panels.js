// The panels that summarise the run.

const MOST_PATH_SHARES = 7;
const BUFFER_COLOURS = ["MTE2", "V", "MTE3", "FIX", "MTE1"];
const PATH_CAUSES = {
  issue: "issuing",
  "full queue": "issuing",
  setup: "set-up of",
};

function showHeader() {
  byId("launch").textContent = report.launch;
  const present = ["error", "warning"].filter((severity) => report.tally[severity]);
  Object.assign(byId("status"), {
    textContent:
      present.map((each) => counted(report.tally[each], each)).join(", ") || "no findings",
    className: present[0] ?? "ok",
    hidden: false,
  });
  for (const [title, value, remark] of report.figures) {
    byId("figures").append(
      element("div", element("small", title), element("b", value), element("small", remark)),
    );
  }
}

function showVerdict() {
  byId("headline").append(...prose(report.verdict.headline, timelineLink));
  for (const { problem, remedy, saving, exact } of report.verdict.advice) {
    const gain = `saves ${exact ? "" : "up to "}${counted(saving, "cycle")}`;
    const share = saving < report.cycles ? `, ${percent(saving / report.cycles)}` : "";
    const change = element("p.remedy", ...prose(remedy), " ");
    if (saving) change.append(element("span.pill", gain + share));
    byId("advice").append(element("li", ...prose(problem, timelineLink), change));
  }
}

function showPipes() {
  report.pipes.forEach(({ group, pipe, utilisation, stalls, stuck }, index) => {
    if (group !== report.pipes[index - 1]?.group)
      byId("pipes").append(element("small.group", group));
    const notes = stalls
      .filter(([, share]) => share >= 0.01)
      .map(([text, share]) => element("span", `${percent(share)} ${text}`));
    if (stuck) notes.unshift(element("b.error", `stuck on ${counted(stuck, "core")}`));
    const note = element("small.stalls", ...notes.flatMap((each) => [", ", each]).slice(1));
    const share = element("span.number", percent(utilisation));
    byId("pipes").append(element("span", pipe), bar(utilisation, pipe), share, note);
  });
}

function showCriticalPath() {
  const shares = report.analysis.critical_path.filter(
    ({ cycles }) => cycles >= report.cycles / 200,
  );
  byId("path-card").hidden = !shares.length;
  for (const { location, pipe, name, cause, cycles } of shares.slice(0, MOST_PATH_SHARES)) {
    const title = element("span.faint", `${PATH_CAUSES[cause] ?? pipe} `);
    const cells = [
      element("span", title, element("code", name)),
      shortLink(location, () => goToLine(location, name)),
      element("span.number", percent(cycles / report.cycles)),
      bar(cycles / report.cycles, pipe),
    ];
    byId("path").append(element("div.share", ...cells));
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

function showInsertions() {
  byId("insertions-card").hidden = !report.insertions.length;
  for (const { location, src, dst, count } of report.insertions) {
    const what = src === dst ? `a barrier on ${src}` : `a flag from ${src} to ${dst}`;
    const where = element("td", `${what} before `, timelineLink(location));
    byId("insertions").append(
      element("tr", where, element("td.number.faint", counted(count, "time"))),
    );
  }
}
