// Plan text enters the page only here, and only as text nodes and attribute values.

export const byId = id => document.getElementById(id);

// Control characters, direction overrides and tag characters would hide or reorder what a person approves.
const deceptive = /[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu;

export const visible = text => String(text).replace(deceptive, c => `\\u${c.codePointAt(0).toString(16).padStart(4, '0')}`);

const absent = value => value === undefined || value === null || value === false || value === '';

function nodes(children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (!absent(child)) fragment.append(child instanceof Node ? child : visible(child));
  }
  return fragment;
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (absent(value)) continue;
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (name === 'style') Object.assign(element.style, value);
    else element.setAttribute(name, name === 'title' ? visible(value) : value);
  }
  element.append(nodes(children));
  return element;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const drawnFrom = new WeakMap();

// draw rebuilds a region only if its inputs have changed, so that a live update leaves selected and typed
// text alone. Elements with a data-key keep their focus, and stay open. It reports whether it drew.
export function draw(region, inputs, build) {
  const signature = JSON.stringify(inputs);
  if (drawnFrom.get(region) === signature) return false;
  drawnFrom.set(region, signature);
  const focused = region.contains(document.activeElement) && document.activeElement.dataset.key;
  const { selectionStart, selectionEnd } = document.activeElement ?? {};
  const open = new Map([...region.querySelectorAll('details[data-key]')].map(d => [d.dataset.key, d.open]));
  region.replaceChildren(nodes([build()]));
  for (const details of region.querySelectorAll('details[data-key]')) details.open = open.get(details.dataset.key) ?? details.open;
  const again = focused && byKey(region, focused);
  if (again) again.focus({ preventScroll: true });
  if (again instanceof HTMLTextAreaElement) again.setSelectionRange(selectionStart, selectionEnd);
  return true;
}

export const byKey = (region, key) => [...region.querySelectorAll('[data-key]')].find(e => e.dataset.key === key);

let toastTimer;

export function toast(message) {
  byId('toast').textContent = visible(message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId('toast')?.replaceChildren(), 8000);
}
