// What changes under a person while they decide or write is shown beside the buttons, to be acknowledged.
/** @import { Field, Hold, Wording } from './types.js' */
import { h } from './dom.js';
import { closedUp } from './fields.js';
import { redraw } from './sending.js';

/** @typedef {[label: string, text: string]} Part */
/** @typedef {{token: string, parts: Part[]}} Version */

/**
 * first is what the person is taken to know, and read a later version that they have acknowledged.
 * @type {Map<string, {first: Version, read?: Version}>}
 */
export const watched = new Map();

const contextLength = 40;

/** @param {unknown} value */
const asText = value => !value ? '' : typeof value === 'string' ? value : JSON.stringify(value);

/**
 * @param {Wording} step
 * @param {Field[]} fields
 * @returns {Part[]}
 */
export const stepParts = (step, fields) => [
  ...fields.map(({ name, label }) => /** @type {Part} */ ([label, asText(step[name])])),
  ['Comes after', (step.depends_on ?? []).join(', ')],
];

/**
 * @param {Hold} hold
 * @param {Field[]} fields
 * @returns {Part[]}
 */
export function holdParts(hold, fields) {
  /** @type {Part[]} */
  const parts = [['Goal', hold.goal], ['Constraints', hold.constraints ?? '']];
  for (const step of hold.steps) {
    const of = step.id === hold.step_id ? '' : ` of step ${step.id}`;
    for (const [label, text] of stepParts(step, fields)) parts.push([label + of, text]);
    parts.push([`Why it is held${of}`, step.reason ?? '']);
    for (const { id, title, result, output } of step.inputs ?? []) {
      parts.push([`Input ${id}`, [title, result, asText(output)].filter(Boolean).join('\n')]);
    }
  }
  for (const { title, text } of hold.exhibits ?? []) parts.push([title, text]);
  return parts;
}

/**
 * Cuts two texts down to where they differ, since a change at the end of a long one would be out of sight.
 * @param {string} before
 * @param {string} after
 */
function excerpts(before, after) {
  const a = [...before], b = [...after], shorter = Math.min(a.length, b.length);
  let start = 0, end = 0;
  while (start < shorter && a[start] === b[start]) start++;
  while (end < shorter - start && a.at(-1 - end) === b.at(-1 - end)) end++;
  const head = Math.max(0, start - contextLength), tail = Math.max(0, end - contextLength);
  return [a, b].map(text => (head ? '…' : '') + text.slice(head, text.length - tail).join('') + (tail ? '…' : ''));
}

/**
 * @param {Version} first
 * @param {Version} latest
 */
function differences(first, latest) {
  const old = new Map(first.parts), current = new Map(latest.parts);
  return [...new Set([...current.keys(), ...old.keys()])].flatMap(label => {
    const before = old.get(label) ?? '', after = current.get(label) ?? '';
    if (before === after) return [];
    const [from, to] = excerpts(before, after).map(closedUp);
    return h('div', { class: 'change' }, h('span', { class: 'change-field' }, label),
      h('span', { class: 'change-values' },
        from && h('del', { dir: 'auto' }, from), to && h('ins', { dir: 'auto' }, to)));
  });
}

/**
 * Compares a matter with how the person first saw it. state changes whenever the notice would.
 * @param {string} key
 * @param {Version} latest
 */
export function watch(key, latest) {
  let seen = watched.get(key) ?? { first: latest };
  if (seen.read && seen.read.token !== latest.token) seen = { first: seen.read };
  watched.set(key, seen);
  const changed = seen.first.token !== latest.token, unread = changed && !seen.read;
  const onchange = () => {
    seen.read = seen.read ? undefined : latest;
    redraw();
  };
  const notice = () => {
    if (!changed) return null;
    const list = differences(seen.first, latest);
    return h('div', { class: 'notice', role: 'alert' },
      h('b', {}, 'This changed while it was open.'),
      h('div', { class: 'changes', tabindex: 0, 'data-key': 'changes' },
        list.length > 0 ? list : 'It reads the same, but it or one of its inputs was revised or done again.'),
      h('label', { class: 'option' },
        h('input', { id: 'acknowledge', type: 'checkbox', 'data-key': 'read', checked: !unread, onchange }),
        'I have read what changed'));
  };
  return { unread, notice, state: [key, seen.first.token, latest.token, unread] };
}

/** @param {string} key */
export const stopWatching = key => watched.delete(key);
