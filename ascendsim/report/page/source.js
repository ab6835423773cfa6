// The kernel's source, a file at a time. A line opens to show what it calls or issues.

const COLUMNS = hasCriticalPath ? ["critical", "busy", "waiting"] : ["busy", "waiting"];

class Source {
  constructor() {
    Object.assign(this, { pane: byId("source"), files: new Map(), rows: new Map() });
    this.pane.style.setProperty("--columns", COLUMNS.length);
    this.pane.onkeydown = (event) => this.press(event);
    this.flagged = new Map(
      report.findings
        .toReversed()
        .flatMap(({ labels, severity }) => labels.map((label) => [lineKey(label), severity])),
    );
    const lines = [...costs.values()].filter(({ at }) => listings.has(at.file));
    this.scales = Object.fromEntries(
      COLUMNS.map((column) => [column, largest(lines, (cost) => cost[column])?.[column] || 1]),
    );
    const digits = number(Math.max(...Object.values(this.scales))).length;
    this.pane.style.setProperty("--column-width", `${Math.max(digits, "critical".length) + 1}ch`);
    for (const file of listings.keys()) this.addTab(file);
  }

  // At the first finding, or else at the line whose own instructions cost most.
  start() {
    const lines = [...costs.values()].filter(({ at }) => listings.has(at.file));
    const own = (cost) => cost.sortedParts.reduce((sum, p) => sum + (p.at ? 0 : p.weight), 0);
    const first = [report.findings[0]?.labels[0], largest(lines, own)?.at].find((at) =>
      listings.has(at?.file),
    );
    if (first) this.scrollTo(first);
    else if (listings.size) this.open([...listings.keys()][0]);
    else this.pane.append(element("p.faint", "No source text is available."));
  }

  get hasFocus() {
    return this.pane.contains(document.activeElement);
  }

  addTab(file) {
    const twins = [...listings.keys()].filter((other) => fileName(other) === fileName(file));
    const name = file.split(/[\\/]/).slice(twins.length > 1 ? -2 : -1);
    const own = report.costs.filter((entry) => report.sites[entry.site].file === file);
    const share = own.reduce((sum, entry) => sum + entry.critical, 0) / report.cycles;
    const tab = element(
      "button",
      name.join("/"),
      share >= 0.01 && element("small", percent(share)),
    );
    Object.assign(tab, { title: file, onclick: () => this.open(file) });
    this.files.set(file, { tab, listing: null });
    byId("files").append(tab);
  }

  open(file) {
    const entry = this.files.get(file);
    if (entry.listing?.isConnected) return;
    for (const each of this.files.values()) each.tab.setAttribute("aria-pressed", each === entry);
    this.pane.replaceChildren((entry.listing ??= this.listing(file)));
    const lines = [...costs.values()].filter(({ at }) => at.file === file);
    const costliest = largest(lines, (cost) => cost.weight);
    if (costliest) this.scrollTo(costliest.at);
  }

  listing(file) {
    const titles = COLUMNS.map((title) => element("span.number", title));
    const listing = element("div", element("div.line.titles", ...titles));
    const { lines } = listings.get(file);
    let done = 0;
    for (const line of lines.keys()) {
      if (line <= done) continue;
      if (done && line > done + 1) listing.append(element("div.gap"));
      // A call of several lines is one row, up to the next line that has a cost of its own.
      const last = lastLineOf({ file, line });
      const isPart = (next) => lines.has(next) && !costs.has(lineKey({ file, line: next }));
      for (done = line; done < last && isPart(done + 1);) done++;
      listing.append(this.row({ file, line }, done));
    }
    return listing;
  }

  row(at, last) {
    const [cost, severity] = [costs.get(lineKey(at)), this.flagged.get(lineKey(at))];
    const head = element(cost ? "summary.line" : "div.line", ...this.cells(cost));
    for (let line = at.line; line <= last; line++) {
      const tokens = listings.get(at.file).lines.get(line);
      head.append(element("span.numeral", `${line}`), codeLine(tokens));
      this.rows.set(lineKey({ file: at.file, line }), head);
    }
    if (severity) head.classList.add(`has-${severity}`);
    head.tabIndex = -1;
    if (!cost) return head;
    const row = fold("details", head, () => this.parts(cost));
    head.onclick = () => {
      this.highlight(head);
      row.fill();
      requestAnimationFrame(() => row.open && row.scrollIntoView({ block: "nearest" }));
      showLine(cost, !row.open);
    };
    return row;
  }

  cells(cost) {
    return COLUMNS.map((column) => {
      const stuck = column === "waiting" && cost?.stuck;
      if (!cost?.[column] && !stuck) return element("span.cost");
      const cell = element("span.cost.number", stuck ? "for ever" : number(cost[column]));
      const colour = { critical: "path", busy: cost.busiestPipe, waiting: "S" }[column];
      cell.style.setProperty(
        "--share",
        stuck ? "100%" : percent(cost[column] / this.scales[column]),
      );
      cell.style.setProperty("--colour", `var(--${stuck ? "path" : colour})`);
      if (stuck) cell.title = `${counted(cost.waiting, "cycle")} until the run stopped`;
      cell.dataset.column = column;
      return cell;
    });
  }

  parts(cost) {
    const rows = cost.sortedParts.map((part) => {
      const what = part.at
        ? [shortLink(part.at), inlineStatement(part.at)]
        : [instructionLink(part)];
      return element("div.line", ...this.cells(part), element("span.part", ...what));
    });
    return element("div.parts", ...rows);
  }

  // One row is a stop for the tab key, and the arrow keys reach the others.
  makeTabStop(row) {
    if (this.tabStop) this.tabStop.tabIndex = -1;
    this.tabStop = Object.assign(row, { tabIndex: 0 });
  }

  press(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const side = step < 0 ? Node.DOCUMENT_POSITION_PRECEDING : Node.DOCUMENT_POSITION_FOLLOWING;
    const row = [...this.pane.querySelectorAll("summary")]
      .filter((each) => event.target.compareDocumentPosition(each) & side)
      .at(step < 0 ? -1 : 0);
    if (!row) return;
    this.makeTabStop(row);
    row.focus();
  }

  // Gives the row, if the line's text is known.
  scrollTo(at) {
    if (!listings.get(at.file)?.lines.has(at.line)) return null;
    this.open(at.file);
    const row = this.rows.get(lineKey(at));
    this.pane.scrollTop = row.offsetTop - (this.pane.clientHeight - row.offsetHeight) / 2;
    this.makeTabStop(row);
    return row;
  }

  highlight(row) {
    this.current?.classList.remove("current");
    (this.current = row)?.classList.add("current");
    if (row) this.makeTabStop(row);
  }

  mark(at) {
    this.highlight(this.scrollTo(at));
  }

  reveal(at) {
    this.mark(at);
    bringIntoView(byId("source-card"));
    if (!this.current) return;
    bringIntoView(this.current);
    this.current.focus({ preventScroll: true });
  }
}
