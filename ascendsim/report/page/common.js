// Small helpers. Text reaches the page only as text nodes, never as markup.

const NONE = -1;
const NUMBERS = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

const byId = (id) => document.getElementById(id);
const embedded = (id) => JSON.parse(byId(id).textContent);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const number = (value) => NUMBERS.format(value);
const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

function size(bytes) {
  return bytes < 1024 ? `${bytes} B` : `${+(bytes / 1024).toFixed(1)} KiB`;
}

// `name` is a tag with optional classes, as in "td.number". Children that are false are left out.
function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

function link(text, action) {
  const onclick = (event) => {
    event.preventDefault(); // which would open or close a fold around it
    action();
  };
  return Object.assign(element("button.link", text), { onclick });
}

function bar(share, pipe) {
  const fill = element("div");
  Object.assign(fill.style, { width: `${100 * share}%`, background: `var(--${pipe})` });
  return element("div.bar", fill);
}

// A fold whose contents are made when it is first opened.
function fold(name, summary, contents) {
  const node = element(name, summary);
  node.fill = () => node.children.length > 1 || node.append(contents());
  node.ontoggle = node.fill;
  return node;
}

// In the next frame, so that `action` may change sizes in its turn.
function onResize(node, action) {
  new ResizeObserver(() => requestAnimationFrame(action)).observe(node);
}

// Scrolls the page only if some of `node` is out of sight.
function bringIntoView(node) {
  const { top, bottom, height } = node.getBoundingClientRect();
  if (top >= 0 && bottom <= innerHeight) return;
  node.scrollIntoView({ block: height > innerHeight ? "start" : "nearest" });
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

function largest(items, measure) {
  let [best, most] = [undefined, -Infinity];
  for (const item of items) {
    const value = measure(item);
    if (value > most) [best, most] = [item, value];
  }
  return best;
}
