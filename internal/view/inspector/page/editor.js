// The form for one of a person's edits, and the buttons that lead to it.
/** @import { Plan, Step } from './types.js' */
import { stepParts, stopWatching, watch } from './watch.js';
import { draw, h } from './dom.js';
import { discard } from './drafts.js';
import { edits } from './edits.js';
import { heading } from './fields.js';
import { leave, link, place } from './place.js';
import { send, sendButton, sending } from './sending.js';

/**
 * The edits that can be made to a step, or with none to the plan.
 * @param {Plan} plan
 * @param {Step} [step]
 */
export const editLinks = (plan, step) => plan.may_decide && Object.entries(edits).map(([form, { offer }]) => {
  const name = offer({ plan, step }), id = `${step ? 'step' : 'plan'}-${form}`;
  const href = link({ step: step?.id ?? '', form });
  return name && h('a', { id, class: 'button small', href, 'data-key': id }, name);
});

/**
 * @param {Plan} plan
 * @param {Step} [step]
 */
function obstacle(plan, step) {
  if (plan.closed) return 'the plan is closed';
  return step ? `the step reads “${step.label}”` : 'the plan is open';
}

/**
 * Shows the form that the place names, if it does, and reports whether it does.
 * @param {HTMLElement} body
 * @param {HTMLElement} foot
 * @param {Plan | null} plan
 * @param {Step} [step]
 */
export function showEditor(body, foot, plan, step) {
  const { form } = place;
  if (!plan?.may_decide || !Object.hasOwn(edits, form) || place.step && !step) {
    for (const region of [body, foot]) draw(region, null, () => null);
    return false;
  }
  const edit = edits[form], key = `${plan.plan_id} ${form} ${step?.id ?? ''}`, subject = { key, plan, step };
  const name = edit.offer(subject), parts = step ? stepParts(step, plan.fields) : [];
  const { unread, notice, state } = watch(key, { token: JSON.stringify(parts), parts });
  const label = form === 'edit' || !name ? 'Save' : name;
  const finish = () => {
    if (place.form === form) leave({ form: '' });
    discard(key);
    stopWatching(key);
  };
  const onclick = () => send('save', 'Your change', async () => {
    await edit.write(subject);
    finish();
    return 'Saved. Each agent is told in its next reply.';
  });
  draw(body, [key, plan.revision, name], () => [
    h('p', { class: 'panel-status muted' }, step ? `Step ${step.id}` : 'The plan'),
    heading('h2', [name, step?.title].filter(Boolean).join(': ')),
    h('p', { class: 'muted' }, edit.explains), edit.controls(subject),
  ]);
  // The plan's version is among the inputs so that the button sends the revision on the screen.
  draw(foot, [state, plan.version, sending.busy], () => [
    notice(),
    !name && h('p', { class: 'problem' }, `This cannot be done: ${obstacle(plan, step)}.`),
    h('div', { class: 'actions' },
      h('button', { id: 'cancel', class: 'button', 'data-key': 'cancel', onclick: finish }, 'Cancel'),
      sendButton('save', label, { primary: true, disabled: unread || !name, onclick })),
  ]);
  return true;
}
