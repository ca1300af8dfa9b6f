// What people have said to the agents, and the box in which they say more.
/** @import { Message, Plan } from './types.js' */
import { leaveNote } from './api.js';
import { draw, h } from './dom.js';
import { discard, draft, once, textBox } from './drafts.js';
import { paragraph } from './fields.js';
import { capital, timestamp } from './format.js';
import { link } from './place.js';
import { send, sendButton, sending } from './sending.js';

/**
 * @param {Plan} plan
 * @param {Message[]} list
 * @param {boolean} withSteps whether each names its step
 */
export function messageList(plan, list, withSteps) {
  const times = new Map(plan.history.map(({ seq, at }) => [seq, at]));
  return h('ol', { class: 'messages' }, list.map(({ seq, from, kind, step_id: id, text }) => {
    const step = withSteps && id && plan.byId.get(id);
    return h('li', { class: 'card message', 'data-kind': kind },
      h('div', { class: 'event-line' },
        h('span', {}, h('b', {}, capital(kind)), h('span', { class: 'muted' }, ` from ${from}`)),
        times.has(seq) && timestamp(times.get(seq))),
      step && h('a', { href: link({ step: id }), 'data-key': `message ${seq}` }, step.title.slice(0, 200)),
      paragraph(text),
      h('p', { class: 'delivery muted' }, seq <= (plan.delivered ?? 0) ? '✓ Delivered to an agent' : 'Not delivered yet'));
  }));
}

/**
 * Puts words that can no longer be sent as they were meant into the box for a note.
 * @param {Plan} plan
 * @param {string} stepId
 * @param {string} text
 * @param {string} why
 */
export function keepAsNote(plan, stepId, text, why) {
  const note = draft(`${plan.plan_id} note ${stepId}`);
  Object.assign(note, { text: [note.text, text].filter(Boolean).join('\n\n'), why, kept: (note.kept ?? 0) + 1 });
}

/**
 * Shows the box for a note on a step, or with no step id on the plan, to those who may leave one.
 * It stays while there is text in it, even if the plan closes.
 * @param {HTMLElement} region
 * @param {Plan | null} plan
 * @param {string} stepId
 */
export function showNoteBox(region, plan, stepId) {
  const key = `${plan?.plan_id} note ${stepId}`, id = stepId ? 'step-note' : 'plan-note';
  if (!plan?.may_decide || plan.closed && !draft(key).text) return draw(region, null, () => null);
  const why = plan.closed ? 'The plan has closed. Reopen it to send this.' : draft(key).why;
  return draw(region, [key, why, draft(key).kept, sending.busy], () => {
    const label = `A note to the agent on this ${stepId ? 'step' : 'plan'}`;
    const box = textBox(key, 'text', {
      id, placeholder: label, 'aria-label': label, required: true, readonly: sending.busy === `send-${id}`,
    });
    const onclick = () => box.reportValidity() && send(`send-${id}`, 'Your note', async () => {
      await leaveNote(plan.plan_id, stepId, box.value.trim(), once(key));
      discard(key);
      return 'Sent. Each agent reads it in its next reply.';
    });
    return [
      why && h('p', { class: 'notice', role: 'alert' }, why),
      h('div', { class: 'note-box' }, box, sendButton(`send-${id}`, 'Send', { onclick, disabled: plan.closed })),
    ];
  });
}

const noteRegion = h('div'), listRegion = h('div');

export const messages = {
  label: 'Messages',

  /**
   * @param {HTMLElement} view
   * @param {Plan} plan
   */
  show(view, plan) {
    draw(view, ['messages'], () => h('div', { class: 'page' }, noteRegion, listRegion));
    showNoteBox(noteRegion, plan, '');
    draw(listRegion, [plan.version], () => plan.messages.length > 0
      ? messageList(plan, plan.messages.toReversed(), true)
      : h('p', { class: 'empty' }, 'Nobody has left a message. Notes, answers, reasons and edits appear here.'));
  },
};
