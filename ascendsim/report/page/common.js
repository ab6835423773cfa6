// Small helpers. Text reaches the page only as text nodes, never as markup.

const report = JSON.parse(document.getElementById("data").textContent);
const NONE = -1;

const byId = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const number = (value) => Math.round(value).toLocaleString("en-US");
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const lineKey = (at) => `${at.file}:${at.line}`;
const lineName = (at) => `${at.file.split(/[\\/]/).pop()}:${at.line}`;

function size(bytes) {
  return bytes < 1024 ? `${bytes} B` : `${+(bytes / 1024).toFixed(1)} KiB`;
}

// `name` is a tag with optional classes, as in "td.number".
function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.filter((child) => child !== null));
  return node;
}

function link(text, action) {
  return Object.assign(element("button.link", text), { onclick: action });
}

// Messages put code between backticks.
function prose(text) {
  return text.split("`").map((part, index) => (index % 2 ? element("code", part) : part));
}

function bar(share, pipe) {
  const fill = element("div");
  Object.assign(fill.style, { width: `${100 * share}%`, background: `var(--${pipe})` });
  return element("div.bar", fill);
}

// The first index from `low` to `high` whose value exceeds `value`, or else `high`.
function firstAbove(values, value, low, high) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] > value) high = middle;
    else low = middle + 1;
  }
  return low;
}
