// The controls of a step's form, and the change that they amount to. They follow the server's list of fields.
/** @import { Field, Step } from './types.js' */
import { h } from './dom.js';
import { draft, textBox } from './drafts.js';
import { Failure } from './failure.js';
import { stepId } from './format.js';

/**
 * How each kind of field is typed into a box, and read back from a text that is not blank.
 * @type {Record<string, {hint?: string, write: (value: any) => string, read: (text: string) => unknown}>}
 */
const kinds = {
  text: { write: text => text, read: text => text },
  names: {
    hint: 'one on each line',
    write: list => list.join('\n'),
    read: text => text.split('\n').map(name => name.trim()).filter(Boolean),
  },
  json: { hint: 'JSON', write: value => JSON.stringify(value, null, 2), read: JSON.parse },
};

/**
 * @param {Field} field
 * @param {Record<string, any>} step
 */
const written = ({ name, kind }, step) => step[name] === undefined ? '' : kinds[kind].write(step[name]);

/**
 * @param {string} label
 * @param {string | undefined} hint
 * @param {HTMLElement} control
 */
export const labelled = (label, hint, control) =>
  h('label', { class: 'control' }, h('span', {}, label, hint && h('span', { class: 'muted' }, ` (${hint})`)), control);

/**
 * @param {string} key
 * @param {string} name
 * @param {string} label
 */
export function tickBox(key, name, label, initial = false) {
  const checked = draft(key)[name] ?? initial;
  const box = h('input', { type: 'checkbox', name, 'data-key': `${key} ${name}`, checked });
  box.addEventListener('change', () => draft(key)[name] = box.checked);
  return h('label', { class: 'option' }, box, label);
}

/**
 * @param {string} key
 * @param {Field[]} fields
 * @param {Record<string, any>} step what the controls show until they are touched
 */
export const fieldControls = (key, fields, step) => fields.map(field => {
  const { name, label, kind } = field;
  if (kind === 'flag') return tickBox(key, name, `${label} required`, Boolean(step[name]));
  return labelled(label, kinds[kind].hint, textBox(key, name, { name, class: `typed-${kind}` }, written(field, step)));
});

/**
 * A list of steps to choose among.
 * @param {string} key
 * @param {{name: string, label: string, steps: Step[], initial: string[]}} choice
 */
export function stepChoice(key, { name, label, steps, initial }) {
  const chosen = new Set(draft(key)[name] ?? initial);
  /** @param {string} id */
  const toggle = id => {
    if (!chosen.delete(id)) chosen.add(id);
    draft(key)[name] = [...chosen];
  };
  return steps.length > 0 && h('fieldset', { class: 'control' }, h('legend', {}, label),
    h('div', { class: 'choices' }, steps.map(({ id, title }) => h('label', { class: 'option' },
      h('input', {
        type: 'checkbox', name, value: id, 'data-key': `${name} ${id}`,
        checked: chosen.has(id), onchange: () => toggle(id),
      }),
      h('span', { class: 'clipped', dir: 'auto' }, title), stepId(id)))));
}

/**
 * The fields that the person has changed, and the names of those that they have emptied.
 * @param {string} key
 * @param {Field[]} fields
 * @param {Record<string, any>} step
 */
export function changedFields(key, fields, step) {
  const given = /** @type {Record<string, unknown>} */ ({}), clear = /** @type {string[]} */ ([]);
  for (const field of fields) {
    const { name, label, kind } = field, value = draft(key)[name];
    if (value === undefined || value === (kind === 'flag' ? Boolean(step[name]) : written(field, step))) continue;
    try {
      if (kind === 'flag') given[name] = value;
      else if (value.trim()) given[name] = kinds[kind].read(value.trim());
      else if (step[name] !== undefined) clear.push(name);
    } catch (error) {
      throw new Failure([{ code: 'invalid_arguments', message: `${label} is not JSON. ${error}` }]);
    }
  }
  return { given, clear };
}
