// The named parts of a step, as both its own panel and an approval show them.
import { h } from './dom.js';

export const section = (name, ...content) => h('section', { class: 'field' }, h('h3', {}, name), content);

// A run of blank lines could push the rest of a text out of sight.
export const closedUp = text => text.trimEnd().replace(/\n[\s\p{Default_Ignorable_Code_Point}]*\n/gu, '\n\n');

export const paragraph = text => h('p', { class: 'text', dir: 'auto' }, closedUp(text));

export const heading = (tag, title) => h(tag, { class: 'text', dir: 'auto' }, closedUp(title));

export const prose = (name, text) => text && section(name, paragraph(text));

export const code = (name, text) => text && section(name, h('pre', {}, text));

export const data = (name, value) => value !== undefined && code(name, JSON.stringify(value, null, 2));

export const names = (name, list) => list?.length > 0 && section(name, h('p', { class: 'names' }, list.map(item => h('code', {}, item))));

const byKind = { text: prose, names, json: data, flag: (name, on) => on && prose(name, 'Required') };

// The title is a step's heading, and approval is told with its status.
const shownApart = ['title', 'approval'];

/**
 * Shows a step as its author wrote it.
 * @param {Record<string, any>} step
 * @param {{name: string, label: string, kind: keyof typeof byKind}[]} fields as the server describes them
 */
export const spec = (step, fields) => fields
  .filter(({ name }) => !shownApart.includes(name))
  .map(({ name, label, kind }) => byKind[kind](label, step[name]));
