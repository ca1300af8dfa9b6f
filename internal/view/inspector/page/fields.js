// The named parts of a step, as both its own panel and an approval show them.
import { h } from './dom.js';

export const section = (name, ...content) => h('section', { class: 'field' }, h('h3', {}, name), content);

// A run of blank lines could push the rest of a text out of sight.
const closedUp = text => text.trimEnd().replace(/\n[\s\p{Default_Ignorable_Code_Point}]*\n/gu, '\n\n');

export const paragraph = text => h('p', { class: 'text', dir: 'auto' }, closedUp(text));

export const heading = (tag, title) => h(tag, { class: 'text', dir: 'auto' }, closedUp(title));

export const prose = (name, text) => text && section(name, paragraph(text));

export const code = (name, text) => text && section(name, h('pre', {}, text));

export const data = (name, value) => value !== undefined && code(name, JSON.stringify(value, null, 2));

export const names = (name, list) => list?.length > 0 && section(name, h('p', { class: 'names' }, list.map(item => h('code', {}, item))));

export const spec = step => [
  prose('Details', step.details), prose('Done when', step.done_when),
  names('Checks', step.checks), names('Tools', step.tools), data('Output schema', step.output_schema),
];
