// Source locations: their names, their text, and links to them.

const report = embedded("panels-data");

const lineKey = (at) => `${at.file}:${at.line}`;
const fileName = (file) => file.split(/[\\/]/).pop();
const lineName = (at) => `${fileName(at.file)}:${at.line}`;
// A location and its callers, innermost first.
const chainOf = (at) => (at ? [at, ...chainOf(at.caller)] : []);

const listings = new Map(
  report.sources.map(({ file, lines, ends }) => [file, { lines: new Map(lines), ends }]),
);
const lastLineOf = (at) => listings.get(at.file)?.ends[at.line] ?? at.line;
const sourceLink = (at) => link(lineName(at), () => goToSource(at));
const timelineLink = (at) => link(lineName(at), () => goToLine(at));

// For a narrow column, with the middle of a long name left out.
function shortLink(at, action = () => goToSource(at)) {
  const name = lineName(at).replace(/^(.{7}).{3,}(.{12})$/u, "$1…$2");
  return Object.assign(link(name, action), { title: lineKey(at) });
}

const indentOf = (tokens) => tokens[0][1].match(/^\s*/)[0].replaceAll("\t", "    ").length;

function coloured(tokens) {
  return tokens.map(([kind, text], index) => {
    const shown = index ? text : text.trimStart();
    return kind ? element(`span.${kind}`, shown) : shown;
  });
}

// One line of code. When it is too long, it wraps to the right of its own indent.
function codeLine(tokens, dedent = 0) {
  const node = element("code.text", ...coloured(tokens));
  node.style.setProperty("--indent", Math.max(indentOf(tokens) - dedent, 0));
  return node;
}

// The lines of the call at a location.
function linesOf(at) {
  const count = lastLineOf(at) - at.line + 1;
  const lines = listings.get(at.file)?.lines;
  return Array.from({ length: count }, (_, k) => lines?.get(at.line + k)).filter(Boolean);
}

function statement(at) {
  const lines = linesOf(at);
  if (!lines.length) return null;
  return element("div.statement", ...lines.map((each) => codeLine(each, indentOf(lines[0]))));
}

// The call at a location, run together on one line.
function inlineStatement(at) {
  const code = linesOf(at).map((tokens) => tokens.filter(([kind]) => kind !== "comment"));
  const parts = code.flatMap((tokens) => [...coloured(tokens), " "]);
  const node = element("code.clipped", ...parts);
  return Object.assign(node, { title: node.textContent });
}

function callerLinks(at) {
  const links = chainOf(at.caller).flatMap((caller) => [" ← ", sourceLink(caller)]);
  return element("span", ...links.slice(1));
}

// Messages put code between backticks, and name lines as "file:line".
function prose(text, linkTo = sourceLink) {
  return text
    .split("`")
    .flatMap((part, index) => (index % 2 ? element("code", part) : linked(part, linkTo)));
}

function linked(text, linkTo) {
  const [parts, files] = [[], [...listings.keys()]];
  let done = 0;
  for (const { 0: digits, index } of text.matchAll(/:\d+/g)) {
    const fitting = files
      .filter((file) => text.endsWith(fileName(file), index))
      .map((file) => ({ file, line: +digits.slice(1) }))
      .filter(({ file, line }) => listings.get(file).lines.has(line));
    const at = largest(fitting, (each) => 2 * lineName(each).length + costs.has(lineKey(each)));
    if (!at) continue;
    parts.push(text.slice(done, index - fileName(at.file).length), linkTo(at));
    done = index + digits.length;
  }
  return [...parts, text.slice(done)];
}
