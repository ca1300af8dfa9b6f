/** @import { Plan, Step } from './types.js' */
import { giveAnswer } from './api.js';
import { stopWatching, watch } from './watch.js';
import { draw, h } from './dom.js';
import { discard, draft, once, textBox } from './drafts.js';
import { formatted } from './markdown.js';
import { keepAsNote } from './messages.js';
import { send, sendButton, sending } from './sending.js';

/** Questions that this page has answered. One stays in the plan until that is read again. */
const answered = new WeakSet();

/**
 * Saves an answer whose question has gone, unless it is the one that arrived.
 * @param {string} key
 * @param {Plan} plan
 * @param {Step} step
 */
function keepUnsent(key, plan, step) {
  const text = draft(key).text?.trim();
  if (text && step.questions?.at(-1).answer !== text) {
    keepAsNote(plan, step.id, text, 'The question no longer waits. You can send your answer as a note.');
  }
  discard(key);
}

/**
 * Shows a step's question with a box for the answer, or with no question nothing.
 * @param {HTMLElement} region
 * @param {Plan | null} plan
 * @param {Step} [step]
 */
export function showAsking(region, plan, step) {
  const question = step?.standing.question, key = `${plan?.plan_id} answer ${step?.id}`;
  if (plan && step && !question && !sending.busy) keepUnsent(key, plan, step);
  if (!plan || !question || answered.has(question)) return draw(region, null, () => null);
  const { unread, notice, state } = watch(key, { token: question.token, parts: [['Question', question.question]] });
  return draw(region, [state, plan.may_decide, sending.busy], () => {
    const asked = [
      h('h3', {}, 'The agent asks'), h('div', { class: 'asked', tabindex: 0 }, formatted(plan, question.question)),
    ];
    if (!plan.may_decide) return [asked, h('p', { class: 'muted' }, 'Only an approver can answer this.')];
    const box = textBox(key, 'text', {
      id: 'reply', placeholder: 'Your answer', 'aria-label': 'Your answer', required: true,
    });
    const onclick = () => box.reportValidity() && send('send-answer', 'Your answer', async () => {
      await giveAnswer(plan.plan_id, question, box.value.trim(), once(key));
      answered.add(question);
      discard(key);
      stopWatching(key);
      return 'Answered. The step can go on.';
    });
    return [notice(), asked, box, sendButton('send-answer', 'Answer', { primary: true, disabled: unread, onclick })];
  });
}
