// Unified diffs, with colours and line numbers. All of a diff is users' text.
import { h } from './dom.js';

/**
 * A line of code has a sign, and its number before or after the change, or both. Any other is a remark.
 * @typedef {{text: string, sign?: string, before?: number, after?: number}} Line
 * @typedef {{path: string, lines: Line[]}} Part the lines of one file, or with no path those that come before any
 */

const hunkHead = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const plumbing = /^(diff --git |index |--- |(new|deleted) file mode 100644$|$)/;
/** @type {Record<string, string>} */
const kinds = { '+': 'added', '-': 'removed', ' ': 'kept' };

/**
 * Counts the lines of each hunk, so that code cannot pass for the head of another file.
 * @param {string} patch
 */
export function parse(patch) {
  /** @type {Part[]} */
  const parts = [{ path: '', lines: [] }];
  let before = 0, after = 0, beforeEnd = 0, afterEnd = 0;
  for (const text of patch.split('\n')) {
    const { lines } = parts[parts.length - 1], sign = text.charAt(0), hunk = hunkHead.exec(text);
    if ((before < beforeEnd || after < afterEnd) && Object.hasOwn(kinds, sign)) {
      lines.push({
        sign, text: text.slice(1).replace(/\r$/, '').replaceAll('\r', '\\r'),
        before: sign === '+' ? undefined : before++, after: sign === '-' ? undefined : after++,
      });
      continue;
    }
    if (sign !== '\\') beforeEnd = afterEnd = 0; // a diff that was cut ends early
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[3])];
      [beforeEnd, afterEnd] = [before + Number(hunk[2] ?? 1), after + Number(hunk[4] ?? 1)];
    }
    if (text.startsWith('+++ ')) parts.push({ path: text.replace(/^\+\+\+ (b\/)?/, ''), lines: [] });
    else if (!plumbing.test(text)) lines.push({ text });
  }
  return parts;
}

/**
 * @param {Line} line
 * @param {string} tag
 * @param {Record<string, unknown>} attributes
 */
export const gutter = ({ before, after }, tag = 'span', attributes = {}) =>
  h(tag, { class: 'gutter', 'data-before': before, 'data-after': after, ...attributes });

/**
 * @param {Line} line
 * @param {HTMLElement} numbers
 */
export const lineRow = (line, numbers = gutter(line)) => line.sign
  ? h('div', { class: `line ${kinds[line.sign]}` },
    numbers, h('span', { class: 'sign' }, line.sign), h('code', {}, line.text))
  : h('div', { class: 'line remark' }, line.text);

/**
 * Shows a text in which diffs follow an introduction.
 * @param {string} text
 * @param {string} key
 */
export const textWithDiffs = (text, key) => parse(text).map(({ path, lines }, i) => path
  ? h('details', { class: 'file', 'data-key': `${key} ${i}`, open: true },
    h('summary', { 'data-key': `${key} ${i} summary` }, h('code', { class: 'path' }, path)),
    h('div', { class: 'diff' }, lines.map(line => lineRow(line))))
  : lines.map(line => h('p', { class: 'text muted' }, line.text)));
