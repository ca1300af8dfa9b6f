/** @import { Plan, Question } from './types.js' */
import { giveAnswer } from './api.js';
import { stopWatching, watch } from './changes.js';
import { draw, h } from './dom.js';
import { discard, textBox } from './drafts.js';
import { paragraph } from './fields.js';
import { send, sendButton, sending } from './sending.js';

/** Questions that this page has answered. One stays in the plan until that is read again. */
const answered = new WeakSet();

/**
 * Shows an agent's question with a box for the answer, or with no question nothing.
 * @param {HTMLElement} region
 * @param {Plan | null} plan
 * @param {Question} [question]
 */
export function showAsking(region, plan, question) {
  if (!plan || !question || answered.has(question)) return draw(region, null, () => null);
  const key = `${plan.plan_id} answer ${question.step_id}`;
  const { unread, notice, state } = watch(key, { token: question.token, parts: [['Question', question.question]] });
  return draw(region, [state, plan.may_decide, sending.busy], () => {
    const asked = [
      h('h3', {}, 'The agent asks'), h('div', { class: 'asked', tabindex: 0 }, paragraph(question.question)),
    ];
    if (!plan.may_decide) return [asked, h('p', { class: 'muted' }, 'Only an approver can answer this.')];
    const box = textBox(key, 'text', {
      id: 'reply', placeholder: 'Your answer', 'aria-label': 'Your answer', required: true,
    });
    const onclick = () => box.reportValidity() && send('send-answer', 'Your answer', async () => {
      await giveAnswer(plan.plan_id, question, box.value.trim());
      answered.add(question);
      discard(key);
      stopWatching(key);
      return 'Answered. The step can go on.';
    });
    return [notice(), asked, box, sendButton('send-answer', 'Answer', { primary: true, disabled: unread, onclick })];
  });
}
