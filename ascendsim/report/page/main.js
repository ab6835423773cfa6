const model = await Model.load(report.timeline);

// Without a row, the line's longest instruction; with NONE, only the line.
function goTo(location, row = model.longestOn(location)) {
  if (row === NONE) byId("source-card").scrollIntoView({ block: "nearest" });
  else timeline.reveal(row);
  source.mark(location);
}

showHeader();
showVerdict(goTo);
showPipes();
showCriticalPath(goTo);
drawRoofline(report.analysis);
showMemories();
showInsertions(goTo);
const source = new Source(goTo);
showFindings(source, goTo);

const timeline = new Timeline(model, (row) => {
  showSelection(model, row, source, goTo);
  if (row !== NONE) source.mark(model.location(row));
});
timeline.select(NONE);
Object.assign(byId("notice"), {
  textContent: report.timeline.notice,
  hidden: !report.timeline.notice,
});
for (const part of byId("timeline-card").querySelectorAll(".stage, .hint, .toolbar > :not(h2)")) {
  part.hidden ||= !model.count;
}
document.body.dataset.ready = "true";
