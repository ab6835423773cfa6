// Cycles, rolled up from each instruction through all the lines that led to it.

const MEASURES = ["issued", "busy", "waiting", "critical", "stuck"];

// Of a line `at`, or of the instructions of one `name` on a `pipe`. `parts` add up to it.
class Cost {
  constructor(subject) {
    Object.assign(this, subject, Object.fromEntries(MEASURES.map((measure) => [measure, 0])));
    Object.assign(this, { parts: new Map(), sites: new Set(), busyByPipe: new Map() });
  }

  add(entry) {
    for (const measure of MEASURES) this[measure] += entry[measure];
    this.sites.add(entry.site);
    this.busyByPipe.set(entry.pipe, (this.busyByPipe.get(entry.pipe) ?? 0) + entry.busy);
    return this;
  }

  // Counts `entry` in the part for the line `at` or, without one, for its instruction.
  addPart(entry, at) {
    const key = at ? lineKey(at) : `${entry.pipe} ${entry.name}`;
    const subject = at ? { at } : { name: entry.name, pipe: entry.pipe };
    if (!this.parts.has(key)) this.parts.set(key, new Cost(subject));
    return this.parts.get(key).add(entry);
  }

  get busiestPipe() {
    return largest(this.busyByPipe, ([, busy]) => busy)[0];
  }

  // A run that was stopped has no critical path.
  get weight() {
    return hasCriticalPath ? this.critical : this.busy + this.waiting;
  }

  get sortedParts() {
    const parts = [...this.parts.values()].filter((part) => part.at || part.name);
    return parts.sort((a, b) => b.stuck - a.stuck || b.weight - a.weight || b.busy - a.busy);
  }
}

const hasCriticalPath = report.costs.some((entry) => entry.critical);
const callTree = new Cost({});
const costs = new Map(); // by line, whoever called it

for (const entry of report.costs) {
  const chain = chainOf(report.sites[entry.site]);
  [...chain.toReversed(), null].reduce((node, at) => node.addPart(entry, at), callTree.add(entry));
  const keys = chain.map(lineKey);
  chain.forEach((at, depth) => {
    if (keys.indexOf(keys[depth]) < depth) return; // recursion counts once
    if (!costs.has(keys[depth])) costs.set(keys[depth], new Cost({ at }));
    costs
      .get(keys[depth])
      .add(entry)
      .addPart(entry, chain[depth - 1]);
  });
}

// The name of a part that is an instruction, as a link to its longest execution.
function instructionLink(part) {
  const name = link(element("code", part.name), () => goToCost(part));
  return element("span", name, element("small", ` ${part.pipe} × ${number(part.issued)}`));
}
