// The tree of calls, from the kernel's own lines down to instructions.

const MOST_CALLS = 8; // under one line, before the rest are folded away
const SHOWN_FROM = 0.005; // of the whole, like the next
const OPEN_FROM = 0.25;

const shareOf = (cost) => cost.weight / ((hasCriticalPath ? report.cycles : callTree.weight) || 1);

function showCalls() {
  const lines = callTree.sortedParts;
  byId("calls-card").hidden = !lines.some((line) => line.sortedParts.length);
  byId("calls-measure").textContent = hasCriticalPath
    ? "each line's share of the critical path, with all that it calls"
    : "each line's share of the cycles, with all that it calls";
  byId("calls").append(branches(lines));
}

function branches(parts) {
  const notable = parts.filter((part) => part.stuck || shareOf(part) >= SHOWN_FROM).length;
  const count = Math.min(notable || parts.length, MOST_CALLS);
  const [shown, rest] = [parts.slice(0, count), parts.slice(count)];
  const summary = element("summary.share", element("span.faint", `${number(rest.length)} more`));
  const more = rest.length && fold("details.more", summary, () => branches(rest));
  return element("div.branches", ...shown.map(branch), more);
}

function branch(cost) {
  const share = shareOf(cost);
  const figures = [
    cost.stuck ? element("b.number.error", "stuck") : element("span.number", percent(share)),
    bar(share, cost.busiestPipe),
  ];
  if (!cost.at) return element("div.share", instructionLink(cost), element("span"), ...figures);
  const title = element("summary.share", inlineStatement(cost.at), shortLink(cost.at), ...figures);
  const node = fold("details", title, () => branches(cost.sortedParts));
  node.open = share >= OPEN_FROM && cost.sortedParts.some((part) => part.at);
  if (node.open) node.fill();
  return node;
}
