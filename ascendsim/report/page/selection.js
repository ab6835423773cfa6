// The panel that describes the selected row.

const MOST_LINKED = 6;

function showSelection(model, view) {
  const panel = byId("selection");
  panel.scrollTop = 0;
  const { selected: row, finding } = view;
  if (row === NONE) {
    const hint = element("p.faint", "Select an instruction for its operands and its source line.");
    return panel.replaceChildren(element("div", findingParts(finding), hint));
  }
  const [name, operands] = model.ops[model.rows.op[row]];
  const [track, at] = [model.trackOf(row), model.location(row)];
  const pairs = operands ? operands.split(/, (?=\w+=)/).map((pair) => pair.split(/=(.*)/s)) : [];
  const unfinished = model.unfinished.get(row);
  panel.replaceChildren(
    element(
      "div",
      element("h3", name),
      element(
        "p.faint",
        `${track.core} · ${track.pipe} · block ${model.rows.block[row]} · `,
        sourceLink(at),
      ),
      statement(at),
      unfinished &&
        element(
          "p",
          element("b.error", unfinished.text),
          ...prose(unfinished.why && `: ${unfinished.why}`),
        ),
      definitions(unfinished ? factsOfUnfinished(model, view) : factsOf(model, view)),
      finding?.labels.some((label) => label.row === row) && findingParts(finding),
      view.burst.length && burstParts(model, view),
      pairs.length && element("h4", "Operands"),
      definitions(pairs.map(([key, value]) => [key, element("code", value)])),
    ),
  );
}

function definitions(pairs) {
  const given = pairs.filter(([, value]) => value);
  return element(
    "dl",
    ...given.flatMap(([key, value]) => [element("dt", key), element("dd", value)]),
  );
}

function rowLinks(model, rows) {
  const links = rows.slice(0, MOST_LINKED).map((row) => {
    const { core, pipe } = model.trackOf(row);
    return element(
      "div",
      link(`${core} ${pipe}, ${lineName(model.location(row))}`, () => goToRow(row)),
    );
  });
  const more = rows.length - links.length;
  return rows.length && element("div", ...links, more && `and ${number(more)} more`);
}

function factsOf(model, { selected: row, waiters }) {
  const { op, end, duration, queued, delay, address, waker } = model.rows;
  const [at, nbytes] = [model.location(row), model.ops[op[row]][2]];
  return [
    ["cycles", `${number(model.start[row])} to ${number(end[row])} (${number(duration[row])})`],
    ["set by", waker[row] !== NONE && rowLinks(model, [waker[row]])],
    ["awaited by", rowLinks(model, waiters)],
    ["called from", at.caller && callerLinks(at)],
    ["queued for", queued[row] > 0 && counted(queued[row], "cycle")],
    [
      model.trackOf(row).pipe === "V" ? "bank conflicts" : "lost to other cores",
      delay[row] && counted(delay[row], "cycle"),
    ],
    ["moves", nbytes && size(nbytes)],
    ["GM address", address[row] && `0x${address[row].toString(16)}`],
  ];
}

function factsOfUnfinished(model, { selected: row, waiters }) {
  const [{ kind }, awaited, at] = [
    model.unfinished.get(row),
    model.rows.waker[row],
    model.location(row),
  ];
  return [
    [kind === "wait" ? "since" : "at", kind !== "set" && `cycle ${number(model.start[row])}`],
    [kind === "wait" ? "waits for" : "is behind", awaited !== NONE && rowLinks(model, [awaited])],
    ["holds up", rowLinks(model, waiters)],
    ["called from", at.caller && callerLinks(at)],
  ];
}

function findingParts(finding) {
  if (!finding?.labels.some(({ row }) => row !== NONE)) return null;
  const parts = finding.labels.map((label) =>
    element(
      "p.marked",
      badge(finding, label),
      element("span", labelLink(finding, label), " ", ...prose(label.text)),
    ),
  );
  return element(
    "div",
    element(`h4.${finding.severity}`, `${finding.severity}[${finding.code}]`),
    ...parts,
  );
}

// What the selection's line issued along with it, by name.
function burstParts(model, { burst }) {
  const byName = new Map(burst.map((row) => [model.name(row), []]));
  for (const row of burst) byName.get(model.name(row)).push(row);
  const parts = [...byName].map(([name, rows]) => {
    const cycles = rows.reduce((sum, row) => sum + model.rows.own[row], 0);
    const cells = [
      element(
        "td",
        link(element("code", name), () => goToRow(rows[0])),
      ),
      element("td.number.faint", `× ${number(rows.length)}`),
      element("td.number", counted(cycles, "cycle")),
    ];
    return element("tr", ...cells);
  });
  const title = element("h4", `This call issued ${counted(burst.length, "instruction")}`);
  return element("div.burst", title, element("table", ...parts));
}
