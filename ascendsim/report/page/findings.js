// The findings. Each label is numbered, and has the same number in the timeline.

function badge(finding, label) {
  const kind = label.related ? "related" : finding.severity;
  return element(`span.badge.${kind}`, `${finding.labels.indexOf(label) + 1}`);
}

const labelLink = (finding, label) => link(lineName(label), () => goToLabel(finding, label));

function labelOf(finding, label) {
  const { core, pipe, iteration, text } = label;
  const where = `${core} ${pipe}${iteration === undefined ? "" : `, iteration ${number(iteration)}`}`;
  const caption = element(
    "p",
    labelLink(finding, label),
    element("span.faint", ` ${where}${text && where.trim() && ":"} `),
    ...prose(text),
  );
  const callers = label.caller && element("small", "called from ", callerLinks(label));
  return element(
    "li.label",
    badge(finding, label),
    element("div", caption, statement(label), callers),
  );
}

function titleOf({ severity, code, message, count }) {
  return [
    element(`b.${severity}`, `${severity}[${code}] `),
    ...prose(message),
    count > 1 && element("small", ` ${number(count)} times`),
  ];
}

function bodyOf(finding) {
  const remark = (kind, text) => element(`p.${kind}`, element("b", `${kind}: `), ...prose(text));
  return element(
    "div.body",
    element("ol", ...finding.labels.map((label) => labelOf(finding, label))),
    element(
      "div.remarks",
      finding.help && remark("help", finding.help),
      ...finding.notes.map((note) => remark("note", note)),
    ),
  );
}

function foldedUnder({ folded, unlisted }) {
  const count = folded.length + unlisted;
  const entry = (each) => fold("details", element("summary", ...titleOf(each)), () => bodyOf(each));
  const summary = element("summary", `${counted(count, "more finding")} from the same mistake`);
  const more = unlisted && element("p.faint", `and ${number(unlisted)} more`);
  return count && element("details.folded", summary, ...folded.map(entry), more);
}

const MOST_OPEN_FINDINGS = 3;

function showFindings() {
  byId("findings-card").hidden = !report.findings.length;
  report.findings.forEach((finding, index) => {
    const summary = element("summary", ...titleOf(finding));
    const node = element("details.finding", summary, bodyOf(finding), foldedUnder(finding));
    byId("findings").append(Object.assign(node, { open: index < MOST_OPEN_FINDINGS }));
  });
  const more = report.tally.error + report.tally.warning - report.findings.length;
  if (more) byId("findings").append(element("p.faint", `and ${number(more)} more`));
}
