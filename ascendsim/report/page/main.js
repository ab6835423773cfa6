// Starts the page, and takes each link to its target.

byId("summary").hidden = true;
document.querySelector("main").hidden = false;
showHeader();
showFindings();
if (report.tally.error) byId("findings-card").after(byId("timeline-card"));
showVerdict();
showPipes();
showCriticalPath();
showCalls();
showMemories();
showInsertions();
showRoofline();
const source = new Source();
// In a notebook, the page may be folded away at first, and then nothing can be measured.
const laidOut = new Promise((resolve) =>
  onResize(document.body, () => document.body.clientWidth && resolve()),
).then(() => source.start());
const loaded = loadTimeline().catch((error) => {
  showNotice(`The timeline could not be loaded: ${error.message}`, false);
  return null;
});

// Gives null if there is nothing to draw.
async function loadTimeline() {
  await new Promise((parsed) => addEventListener("DOMContentLoaded", parsed));
  const data = embedded("timeline-data");
  const model = await Model.load(data);
  showNotice(data.notice, model.count > 0);
  await laidOut;
  if (!model.count) return null;
  const timeline = new Timeline(model, (view) => {
    showSelection(model, view);
    if (view.selected !== NONE && !source.hasFocus) source.mark(model.location(view.selected));
  });
  bindPointer(timeline);
  bindKeys(timeline);
  timeline.select(NONE);
  return timeline;
}
loaded.then(() => (document.body.dataset.ready = "true"));

function showNotice(text, hasRows) {
  Object.assign(byId("notice"), { textContent: text, hidden: !text });
  const parts = byId("timeline-card").querySelectorAll("#stage, .hint, .toolbar > :not(h2)");
  for (const part of parts) part.hidden ||= !hasRows;
}

function goToSource(at) {
  source.reveal(at);
}

// `find` gives a row. If there is none, the link leads to the line `at`.
async function jump(find, how, at) {
  const timeline = await loaded;
  const row = timeline ? find(timeline) : NONE;
  if (row === NONE) return at && goToSource(at);
  timeline.light(null);
  timeline.canvas.focus({ preventScroll: true });
  timeline[how](row);
  timeline.bringIntoView();
}

function goToRow(row) {
  jump(() => row, "follow");
}

function goToCost({ sites, name, at }) {
  jump(({ model }) => model.longestOf(sites, name), "reveal", at);
}

// To a line's longest instruction, of that name if one is given.
function goToLine(at, name) {
  goToCost({ sites: costs.get(lineKey(at))?.sites ?? new Set(), name, at });
}

function goToLabel(finding, label) {
  const find = (timeline) => {
    if (label.row !== NONE) timeline.showFinding(finding);
    return label.row;
  };
  jump(find, "follow", label);
}

// Shows a line's instructions in the timeline, while the page and the focus stay where they are.
async function showLine({ sites }, dimOthers) {
  const timeline = await loaded;
  timeline?.light(dimOthers ? sites : null);
  const row = timeline?.model.longestOf(sites) ?? NONE;
  if (row !== NONE) timeline.reveal(row);
}
