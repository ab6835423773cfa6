// The kernel's source, with the cycles of each line.

class Source {
  constructor(onPick) {
    this.onPick = onPick;
    this.costs = new Map(report.analysis.lines.map((cost) => [lineKey(cost.location), cost]));
    this.rows = new Map();
    this.texts = new Map();
    const largest = (field) =>
      report.analysis.lines.reduce((most, cost) => Math.max(most, cost[field]), 1);
    this.scales = {
      critical: largest("critical"),
      busy: largest("busy"),
      waiting: largest("waiting"),
    };
    const tables = report.sources
      .filter(({ lines }) => lines.length)
      .map((file) => this.table(file));
    byId("source").append(
      ...(tables.length ? tables : [element("p.faint", "No source text is available.")]),
    );
    if (report.analysis.lines.length) this.scrollTo(report.analysis.lines[0].location);
  }

  table({ file, name, lines }) {
    const titles = ["critical", "busy", "waiting", "line"].map((title) =>
      element("th.number", title),
    );
    const table = element("table", element("tr", ...titles, element("th", name)));
    lines.forEach(([line, text], index) => {
      if (index && line > lines[index - 1][0] + 1) {
        table.append(
          element("tr.gap", ...["", "", "", "⋯", ""].map((cell) => element("td.number", cell))),
        );
      }
      table.append(this.row({ file, line }, text));
    });
    return table;
  }

  row(at, text) {
    const cost = this.costs.get(lineKey(at));
    const pipe = cost?.pipes.find((name) => name !== "S") ?? "S";
    const cells = Object.entries({ critical: "path", busy: pipe, waiting: "S" }).map(
      ([field, colour]) => {
        const cell = element("td.number.heat", cost?.[field] ? number(cost[field]) : "");
        cell.style.setProperty("--share", `${(100 * (cost?.[field] ?? 0)) / this.scales[field]}%`);
        cell.style.setProperty("--colour", `var(--${colour})`);
        return cell;
      },
    );
    const row = element("tr", ...cells, element("td.number.faint", at.line), element("td", text));
    if (cost) {
      row.classList.add("costly");
      row.title = `${counted(cost.instructions, "instruction")} on ${cost.pipes.join(", ")}`;
      row.onclick = () => this.onPick(at);
    }
    this.rows.set(lineKey(at), row);
    this.texts.set(lineKey(at), text.trim());
    return row;
  }

  text(at) {
    return this.texts.get(lineKey(at)) ?? "";
  }

  scrollTo(at) {
    const [row, pane] = [this.rows.get(lineKey(at)), byId("source")];
    if (row) pane.scrollTop = row.offsetParent?.offsetTop + row.offsetTop - pane.clientHeight / 2;
  }

  mark(at) {
    byId("source").querySelector(".current")?.classList.remove("current");
    this.rows.get(lineKey(at))?.classList.add("current");
    this.scrollTo(at);
  }
}
