// A person's writes go one at a time. Each shows its progress, and a refusal stays until it is dismissed,
// or something else is opened.
/** @import { Problem } from './failure.js' */
import { draw, h, toast } from './dom.js';
import { Failure } from './failure.js';
import { capital } from './format.js';

/** busy is the id of the button whose write is on its way. */
export const sending = { busy: '', refusal: '' };

/** @type {(wrote: boolean) => void} */
let listener = () => {};

/** @param {typeof listener} changed draws the page again, and after a write also reads the plan again */
export function followSending(changed) {
  listener = changed;
}

export const redraw = () => listener(false);

/** @type {Map<string, string>} */
let labels = new Map();

/**
 * Has refusals call a step's fields what the forms do, and not what the tools do.
 * @param {{name: string, label: string}[]} fields
 */
export function labelFields(fields) {
  labels = new Map([['depends_on', 'Comes after'], ['before', 'Comes before'], ['text', ''], ['revision', '']]);
  for (const { name, label } of fields) labels.set(name, label);
}

/**
 * A refusal's words may make sense only beside the field or step that they are about.
 * @param {Problem} problem
 */
function located({ where = '', message }) {
  const about = where.replace(/^\./, '').replace(/^\w+/, name => labels.get(name) ?? name);
  const words = message.replace(/(?<!["\w])[a-z]+_[a-z]+/g, name => labels.has(name) ? `“${labels.get(name)}”` : name);
  return about ? `${capital(about)}: ${words}` : words;
}

/**
 * @param {string} buttonId
 * @param {string} what names the write in a refusal: "Your note"
 * @param {() => Promise<string>} write resolves to the words that confirm it
 */
export async function send(buttonId, what, write) {
  if (sending.busy) return;
  Object.assign(sending, { busy: buttonId, refusal: '' });
  redraw();
  try {
    toast(await write());
  } catch (failure) {
    if (!(failure instanceof Failure)) throw failure;
    const unsure = ['no_answer', 'bad_answer'].includes(failure.code);
    sending.refusal = [
      `${what} ${unsure ? 'may not have arrived' : 'did not go through'}.`, ...failure.problems.map(located),
      unsure && 'It is safe to send it again.',
    ].filter(Boolean).join(' ');
  } finally {
    sending.busy = '';
    listener(true);
  }
}

/**
 * A button that sends. Its region must be drawn again when sending.busy changes.
 * @param {string} id
 * @param {string} label
 * @param {{onclick: () => void, primary?: boolean, disabled?: boolean}} options
 */
export const sendButton = (id, label, { onclick, primary, disabled }) => h('button', {
  id, onclick, class: primary ? 'button primary' : 'button', 'data-key': id,
  disabled: disabled || Boolean(sending.busy), 'aria-busy': sending.busy === id && 'true',
}, sending.busy === id ? 'Sending…' : label);

/** @param {HTMLElement} region */
export function showRefusal(region) {
  const dismiss = () => {
    sending.refusal = '';
    redraw();
  };
  draw(region, [sending.refusal], () => sending.refusal && [
    h('p', { class: 'text' }, sending.refusal), h('button', { class: 'quiet', onclick: dismiss }, 'Dismiss'),
  ]);
}
