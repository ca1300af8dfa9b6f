// What a person has entered and not yet sent. It outlasts redrawing, closing the form, and a reload.
import { h } from './dom.js';

/** @type {Map<string, Record<string, any>>} */
export const drafts = new Map();

/**
 * The values of one form, by name. A control that has not been touched has none.
 * @param {string} key
 */
export function draft(key) {
  const values = drafts.get(key) ?? {};
  drafts.set(key, values);
  return values;
}

/** @type {Map<string, {content: string, name: string}>} */
export const sent = new Map();

/**
 * Names a draft as it now is, so that the server takes it once however often it is sent.
 * @param {string} key
 */
export function once(key) {
  const content = JSON.stringify(draft(key)), last = sent.get(key);
  const name = last?.content === content ? last.name : crypto.getRandomValues(new Uint32Array(4)).join('-');
  sent.set(key, { content, name });
  return name;
}

/** @param {string} key */
export function discard(key) {
  drafts.delete(key);
  sent.delete(key);
}

/**
 * A box for text, which grows with it.
 * @param {string} key
 * @param {string} name
 * @param {Record<string, any>} attributes
 * @returns {HTMLTextAreaElement}
 */
export function textBox(key, name, attributes, initial = '') {
  const box = h('textarea', { rows: 1, dir: 'auto', 'data-key': `${key} ${name}`, ...attributes });
  box.value = draft(key)[name] ?? initial;
  box.addEventListener('input', () => draft(key)[name] = box.value);
  return box;
}
