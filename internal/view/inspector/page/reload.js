// Carries the drafts across a reload. They quote the plan, so they must not outlast the tab or a signing out, and
// neither storage ends with both. So each holds a half that is noise without the other.
import { drafts, sent } from './drafts.js';
import { watched } from './watch.js';

const name = 'planstep-drafts';

/** What the page knows of a draft, each by the draft's key. @type {Map<string, any>[]} */
const records = [drafts, sent, watched];

/** @param {number} length */
const noise = length => Array.from({ length }, () => crypto.getRandomValues(new Uint16Array(1))[0]);

/** @type {(text: string, pad: number[]) => string} */
const mixed = (text, pad) => pad.map((unit, i) => String.fromCharCode(unit ^ text.charCodeAt(i))).join('');

/** Takes what this tab has kept out of both storages. */
function take() {
  const [padName, half] = JSON.parse(sessionStorage.getItem(name) ?? '[""]'), pad = localStorage.getItem(padName);
  sessionStorage.removeItem(name);
  localStorage.removeItem(padName);
  return pad && JSON.parse(mixed(half, JSON.parse(pad)));
}

/** @param {string} token only a page that has the same one gets them back */
export function keepDrafts(token) {
  take();
  const keys = [...drafts].filter(([, values]) => Object.keys(values).length > 0).map(([key]) => key);
  if (keys.length === 0) return;
  const entries = records.map(record => [...record].filter(([key]) => keys.includes(key)));
  const text = JSON.stringify({ token, entries }), pad = noise(text.length), padName = `${name} ${noise(4)}`;
  try {
    sessionStorage.setItem(name, JSON.stringify([padName, mixed(text, pad)]));
    localStorage.setItem(padName, JSON.stringify(pad));
  } catch {
    // The storage is full. The drafts last as long as the page.
  }
}

/** @param {string} token */
export function restoreDrafts(token) {
  const kept = take();
  if (kept?.token !== token) return;
  records.forEach((record, i) => {
    for (const [key, value] of kept.entries[i]) record.set(key, value);
  });
}

/** Makes noise of what any tab has kept, even one that is closed. */
export function forgetDrafts() {
  for (const key of Object.keys(localStorage)) if (key.startsWith(name)) localStorage.removeItem(key);
}
